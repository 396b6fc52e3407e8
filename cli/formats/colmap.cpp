// COLMAP's database. Each image has a camera, a rig and a frame of its own, all with its number.

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "formats/format.h"

namespace keenpoint::cli {
namespace {

// COLMAP adds its other tables when it opens the file. A file that was not closed is thrown away,
// so it needs no journal.
constexpr const char* kStart = R"(
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -256;
BEGIN;
CREATE TABLE keenpoint (settings TEXT NOT NULL);
CREATE TABLE cameras (
  camera_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, model INTEGER NOT NULL,
  width INTEGER NOT NULL, height INTEGER NOT NULL, params BLOB,
  prior_focal_length INTEGER NOT NULL);
CREATE TABLE rigs (
  rig_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, ref_sensor_id INTEGER NOT NULL,
  ref_sensor_type INTEGER NOT NULL);
CREATE TABLE frames (
  frame_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
  rig_id INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE);
CREATE TABLE frame_data (
  frame_id INTEGER NOT NULL REFERENCES frames ON DELETE CASCADE, data_id INTEGER NOT NULL,
  sensor_id INTEGER NOT NULL, sensor_type INTEGER NOT NULL);
CREATE TABLE images (
  image_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL CHECK (image_id BETWEEN 0 AND 2147483646),
  name TEXT NOT NULL UNIQUE, camera_id INTEGER NOT NULL REFERENCES cameras);
CREATE TABLE keypoints (
  image_id INTEGER PRIMARY KEY NOT NULL REFERENCES images ON DELETE CASCADE,
  rows INTEGER NOT NULL, cols INTEGER NOT NULL, data BLOB);
)";

// Sensor type 0 is a camera.
constexpr const char* kFinish = R"(
INSERT INTO rigs SELECT camera_id, camera_id, 0 FROM cameras;
INSERT INTO frames SELECT image_id, camera_id FROM images;
INSERT INTO frame_data SELECT image_id, image_id, camera_id, 0 FROM images;
COMMIT;
)";

constexpr std::int64_t kSimpleRadial = 2;

class Database {
 public:
  explicit Database(const std::filesystem::path& path) : name_(path) {
    sqlite3* opened = nullptr;
    // Absolute, so that no name reads as a URI.
    const int status = sqlite3_open(absolute(path).c_str(), &opened);
    database_.reset(opened);
    check(status);
  }

  void run_script(const char* sql) {
    check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr));
  }

  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql, -1, &prepared, nullptr));
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(prepared,
                                                                           sqlite3_finalize);
    int index = 0;
    (check(bind(prepared, ++index, values)), ...);
    check(sqlite3_step(prepared));
  }

 private:
  static int bind(sqlite3_stmt* statement, int index, std::int64_t number) {
    return sqlite3_bind_int64(statement, index, number);
  }
  static int bind(sqlite3_stmt* statement, int index, const std::string& text) {
    return sqlite3_bind_text(statement, index, text.c_str(), -1, SQLITE_STATIC);
  }
  static int bind(sqlite3_stmt* statement, int index, std::span<const std::byte> blob) {
    return sqlite3_bind_blob64(statement, index, blob.data(), blob.size(), SQLITE_STATIC);
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw std::runtime_error(name_ + ": " + sqlite3_errmsg(database_.get()));
  }

  std::string name_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

// As COLMAP guesses it: by the diagonals of the image and of 35 mm film, or else by the long side.
double focal_length_of(const Record& record) {
  const int width = record.shape.width;
  const int height = record.shape.height;
  if (record.focal_length_35mm <= 0) return 1.2 * std::max(width, height);
  return record.focal_length_35mm * std::hypot(width, height) / std::hypot(36, 24);
}

std::vector<float> keypoint_rows(const Features& features, bool has_shapes) {
  const std::vector<Point>& xy = features.points.xy;
  std::vector<float> rows(xy.size() * (has_shapes ? 4 : 2));
  auto cell = rows.begin();
  for (std::size_t i = 0; i < xy.size(); ++i) {
    // COLMAP's origin is the corner of the first pixel, and ours is its centre.
    *cell++ = xy[i].x + 0.5F;
    *cell++ = xy[i].y + 0.5F;
    if (!has_shapes) continue;
    *cell++ = features.scale(i);
    *cell++ = features.radians(i);
  }
  return rows;
}

class ColmapFile : public PointWriter {
 public:
  ColmapFile(const std::filesystem::path& path, const Layout& layout)
      : database_(path), has_shapes_(layout.extras.level) {
    database_.run_script(kStart);
    database_.run("INSERT INTO keenpoint VALUES (?)", layout.settings);
  }

  Extent add(const Record& record) override {
    const std::int64_t id = ++last_id_;
    const Shape shape = record.shape;
    const std::array camera{focal_length_of(record), shape.width / 2.0, shape.height / 2.0, 0.0};
    database_.run("INSERT INTO cameras VALUES (?, ?, ?, ?, ?, ?)", id, kSimpleRadial, shape.width,
                  shape.height, as_bytes(std::span(camera)), record.focal_length_35mm > 0 ? 1 : 0);
    database_.run("INSERT INTO images VALUES (?1, ?2, ?1)", id, record.name);

    const std::vector<float> rows = keypoint_rows(record.features, has_shapes_);
    database_.run("INSERT INTO keypoints VALUES (?, ?, ?, ?)", id,
                  std::ssize(record.features.points), has_shapes_ ? 4 : 2,
                  as_bytes(std::span(rows)));
    return {.start = static_cast<std::uint64_t>(id)};
  }

  // A database cannot be detached within a transaction.
  void open_part(const std::filesystem::path& part) override {
    database_.run_script(has_part_ ? "COMMIT; DETACH part" : "COMMIT");
    database_.run("ATTACH ? AS part", absolute(part).string());
    database_.run_script("PRAGMA part.cache_size = -256; BEGIN");
    has_part_ = true;
  }

  void copy(const std::string& name, Extent extent) override {
    const std::int64_t id = ++last_id_;
    const auto id_in_part = static_cast<std::int64_t>(extent.start);
    database_.run(
        "INSERT INTO main.cameras SELECT ?, model, width, height, params, prior_focal_length "
        "FROM part.cameras WHERE camera_id = ?",
        id, id_in_part);
    database_.run("INSERT INTO main.images VALUES (?1, ?2, ?1)", id, name);
    database_.run(
        "INSERT INTO main.keypoints SELECT ?, rows, cols, data FROM part.keypoints "
        "WHERE image_id = ?",
        id, id_in_part);
  }

  void close() override { database_.run_script(kFinish); }

 private:
  Database database_;
  bool has_shapes_;
  std::int64_t last_id_ = 0;
  bool has_part_ = false;
};

std::unique_ptr<PointWriter> create(const std::filesystem::path& path, const Layout& layout) {
  return std::make_unique<ColmapFile>(path, layout);
}

}  // namespace

PointFormat colmap_format() {
  return {
      .name = "colmap", .endings = {"db"}, .upright = false, .to_text = nullptr, .create = create};
}

}  // namespace keenpoint::cli
