// The tool on one image, run as a user runs it. The folder cli/ has the tests on whole datasets.

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <vips/vips8>

#include "harness/sweep.h"
#include "support/photos.h"

namespace keenpoint::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using vips::VImage;

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Keypoints parse_csv(const std::string& csv, std::size_t found) {
  std::istringstream lines(csv);
  std::string header;
  std::getline(lines, header);
  EXPECT_EQ(header, "x,y,score");
  Keypoints points{{}, {}, found};
  char comma = 0;
  for (float x = 0, y = 0, score = 0; lines >> x >> comma >> y >> comma >> score;) {
    points.xy.push_back({x, y});
    points.score.push_back(score);
  }
  return points;
}

VImage load(const char* name) {
  return VImage::new_from_source(vips::VSource::new_from_file(name), "");
}

template <typename T>
Grid<T> pixels_of(const VImage& image) {
  Grid<T> grid(image.width(), image.height(), image.bands());
  EXPECT_EQ(vips_format_sizeof(image.format()), sizeof(T));
  image.write(VImage::new_from_memory(grid.values.data(), grid.values.size() * sizeof(T),
                                      grid.width, grid.height, grid.channels, image.format()));
  return grid;
}

// Each test works in a folder of its own, which holds photo.png.
class Tool : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string error;
  };

  void SetUp() override {
    ASSERT_EQ(VIPS_INIT("test"), 0);
    vips_cache_set_max(0);
    fs::create_directories(folder_ / "work");
    fs::current_path(folder_ / "work");
    fs::copy_file(KEENPOINT_SAMPLES "/coffee.png", "photo.png");
    grey_ = reference::to_grey(read_png("photo.png"), ColorOrder::rgb);
  }

  void TearDown() override {
    fs::current_path(start_);
    fs::remove_all(folder_);
  }

  static Outcome run(const std::string& arguments, const std::string& before = "") {
    const std::string line = before + " '" KEENPOINT_TOOL "' >../out 2>../error " + arguments;
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of("../out"),
            contents_of("../error")};
  }

  static std::string succeed(const std::string& arguments) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.error;
    return outcome.out;
  }

  static void expect_points(const std::string& arguments, const Keypoints& expected) {
    ASSERT_FALSE(expected.empty());
    expect_same_points(parse_csv(succeed(arguments), expected.found), expected);
  }

  static fs::path test_weights() {
    return *data_folder() / "superpoint/superpoint_test_mit.safetensors";
  }

  static void save_example_inputs() {
    if (data_folder()) fs::create_symlink(test_weights(), "superpoint.safetensors");
    std::ofstream("tracks.csv") << "x,y\n40,50\n";
    fs::create_directory("photos");
    for (const char* name : {"photo.jpg", "photos/1.jpg", "photos/2.jpg"}) {
      load("photo.png").crop(280, 200, 160, 120).write_to_file(name);
    }
  }

  static void run_example(const std::string& arguments) {
    if (arguments.starts_with("superpoint") && !data_folder()) return;
    const bool writes_files = !arguments.starts_with("devices") && !arguments.starts_with("check");
    succeed(arguments + (writes_files ? " --overwrite" : ""));
  }

  static std::set<fs::path> files() {
    return {fs::directory_iterator("."), fs::directory_iterator()};
  }

  static void expect_failure(const std::string& arguments, const std::string& cause,
                             const std::string& before = "") {
    const auto files_before = files();
    const Outcome outcome = run(arguments, before);
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << arguments;
    EXPECT_THAT(outcome.error, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_EQ(files(), files_before) << arguments;
  }

  fs::path start_ = fs::current_path();
  fs::path folder_ = fs::temp_directory_path() / ("keenpoint-test-" + std::to_string(getpid()));
  Grey grey_;
};

TEST_F(Tool, GivesTheReferencesResultsOnEveryDevice) {
  const std::string listed = succeed("devices");
  for (const Device device : tested_devices()) {
    EXPECT_THAT(listed, HasSubstr(device.name() + "\t"));
    const std::string on = " photo.png --overwrite --device " + device.name();
    expect_points("fast" + on, reference::fast(grey_, {}));
    expect_points("shi-tomasi --max-points 300 --min-distance 7.5" + on,
                  reference::corners(grey_, CornerMethod::shi_tomasi,
                                     {.selection = {.max_points = 300, .min_distance = 7.5}}));
    succeed("canny -o edges.png" + on);
    EXPECT_TRUE(read_png("edges.png") == reference::canny(grey_, {}));
  }
}

TEST_F(Tool, PassesEveryOptionOn) {
  expect_points(
      "fast photo.png --threshold 045 --no-nms --border 20 --threads 1",
      reference::fast(grey_, {.threshold = 45, .nms = false, .selection = {.border = 20}}));
  expect_points("fast photo.png --ties strict --time",
                reference::fast(grey_, {.ties = Ties::strict}));
  expect_points("harris photo.png --block 4 --size 5 --k 0.1 --quality 0.2",
                reference::corners(grey_, CornerMethod::harris, {4, 5, 0.1, 0.2}));
  expect_points("harris photo.png --threshold 1e-3",
                reference::corners(grey_, CornerMethod::harris, {.threshold = 1e-3}));

  succeed("canny photo.png --low 900 --high 2000 --size 5 --norm l2 -o edges.PNG");
  EXPECT_TRUE(read_png("edges.PNG") == reference::canny(grey_, {900, 2000, 5, Norm::l2}));
  succeed("threshold photo.png --level 99 --max-value 7 --mode binary_inv -o fixed.png");
  EXPECT_TRUE(read_png("fixed.png") ==
              reference::threshold(grey_, ThresholdMode::binary_inv, 99, 7));
  const int level = reference::otsu(reference::histogram(grey_));
  EXPECT_THAT(run("threshold photo.png -o otsu.png").error,
              HasSubstr("level " + std::to_string(level)));
  EXPECT_TRUE(read_png("otsu.png") ==
              reference::threshold(grey_, ThresholdMode::binary, level, 255));
}

TEST_F(Tool, GivesTheLibrarysSuperPoints) {
  if (!data_folder()) GTEST_SKIP() << "KEENPOINT_TEST_DATA is not set";
  const Grey photo = read_png("photo.png");
  const Grey mask = Grey(photo.width, photo.height).fill(0, 0, 450, photo.height, 255);
  VImage::black(450, photo.height)
      .new_from_image(255)
      .embed(0, 0, mask.width, mask.height)
      .write_to_file("mask.png");
  const Keypoints expected = superpoint(
      SuperPoint(test_weights()), photo.view(),
      {.threshold = 0.002,
       .radius = 2,
       .rounds = 1,
       .sampling = Sampling::legacy,
       .max_side = 200,
       .selection = {.max_points = 90, .min_distance = 12, .mask = mask.view(), .border = 9}});
  const std::string command =
      "superpoint photo.png --device cpu --threshold 0.002 --radius 2 --rounds 1 --sampling legacy "
      "--max-side 200 --max-points 90 --min-distance 12 --mask mask.png --border 9 --weights '" +
      test_weights().string() + "'";
  expect_points(command, {expected.xy, expected.score, expected.found});

  std::string line = succeed(command + " --format jsonl");
  const std::string key = "\"descriptors\":";
  line.erase(0, line.find(key) + key.size());
  std::ranges::replace_if(line, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
  std::istringstream numbers(line);
  EXPECT_TRUE(std::vector<float>(std::istream_iterator<float>(numbers), {}) ==
              expected.descriptors);
}

TEST_F(Tool, WritesGradientsAsTwoSignedBands) {
  succeed("sobel photo.png -o small.tif");
  succeed("sobel photo.png --size 7 --border constant -o large.tif");
  EXPECT_TRUE(pixels_of<std::int16_t>(load("small.tif")[0]) ==
              convert<std::int16_t>(reference::sobel(grey_, {}).gx));
  EXPECT_TRUE(pixels_of<std::int32_t>(load("large.tif")[1]) ==
              reference::sobel(grey_, {7, Border::zeros}).gy);
  const VImage red = load("photo.png")[0];
  red.cast(VIPS_FORMAT_USHORT)
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_GREY16))
      .write_to_file("deep.tif");
  succeed("sobel deep.tif -o wide.tif");
  EXPECT_TRUE(pixels_of<std::int32_t>(load("wide.tif")[0]) ==
              reference::sobel(pixels_of<std::uint8_t>(red), {}).gx);
  expect_failure("sobel photo.png -o gradients.png",
                 "the result is s16; allowed: a name that ends in .tif");
}

TEST_F(Tool, RingsThePointsThatItWrites) {
  EXPECT_EQ(succeed("harris photo.png --max-points 1 --draw drawn.png -o points.csv"), "");
  const Point point = parse_csv(contents_of("points.csv"), 0).xy.at(0);
  const Grey photo = read_png("photo.png");
  const Grey drawn = read_png("drawn.png");
  ASSERT_EQ(drawn.shape(), photo.shape());
  int painted = 0;
  for (int i = 0; i < photo.width * photo.height; ++i) {
    const int x = i % photo.width;
    const int y = i / photo.width;
    const auto is_same = [&](int channel) {
      return drawn.at(x, y, channel) == photo.at(x, y, channel);
    };
    if (is_same(0) && is_same(1) && is_same(2)) continue;
    EXPECT_NEAR(std::hypot(x - point.x, y - point.y), 3, 0.5);
    ++painted;
  }
  EXPECT_EQ(painted, 16);
}

TEST_F(Tool, KeepsTheDepthOfWhatItThresholds) {
  Grid<std::uint16_t> deep =
      Grid<std::uint16_t>(8, 8).fill(0, 0, 8, 8, 8000).fill(2, 2, 5, 5, 8040);
  VImage::new_from_memory(deep.values.data(), 128, 8, 8, 1, VIPS_FORMAT_USHORT)
      .write_to_file("deep.tif");
  succeed("threshold deep.tif --mode to_zero -o kept.png");
  EXPECT_EQ(pixels_of<std::uint16_t>(load("kept.png")),
            Grid<std::uint16_t>(8, 8).fill(2, 2, 5, 5, 8040));
}

TEST_F(Tool, TakesAnyValueButZeroInAMask) {
  const Grey mask = Grey(grey_.width, grey_.height).fill(0, 0, 300, 200, 1);
  const VImage plain =
      VImage::black(300, 200).new_from_image(1).embed(0, 0, mask.width, mask.height);
  plain.write_to_file("plain.png");
  plain.cast(VIPS_FORMAT_USHORT).write_to_file("deep.tif");
  plain.bandjoin(std::vector<double>{0, 0})
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB))
      .write_to_file("red.png");
  for (const std::string name : {"plain.png", "deep.tif", "red.png"}) {
    expect_points("fast photo.png --mask " + name, reference::fast(grey_, {}, {mask}));
  }
}

TEST_F(Tool, NamesBadInputAndLeavesNoFile) {
  for (const std::string name : {"cut.jpg", "cut.png"}) {
    load("photo.png").write_to_file(name.c_str());
    fs::resize_file(name, fs::file_size(name) / 2);
    expect_failure("canny " + name + " -o edges.png", name + ": ");
  }
  std::ofstream("notes.png") << "not a picture";
  std::ofstream("empty.png").flush();
  for (const std::string name : {"notes.png", "empty.png", "missing.png"}) {
    expect_failure("fast " + name + " -o points.csv", name + ": ");
  }
  expect_failure("fast photo.png --threshold 300 -o points.csv",
                 "threshold is 300; allowed: 0 to 255");
  expect_failure("canny photo.png --low nan -o edges.png", "low is nan");
  expect_failure("canny photo.png --norm l3 -o edges.png", "l3 not in {l1,l2}");
  expect_failure("threshold photo.png --level high -o out.png",
                 "allowed: a number, otsu or triangle");
  expect_failure("canny photo.png", "--output is required");
  expect_failure("fast photo.png --device cuda:99 -o points.csv", "device cuda:99 is missing");
  expect_failure("fast photo.png -o points.csv --draw drawn.nothing", "cannot write drawn.nothing");
  expect_failure("fast photo.png --draw drawn.png -o nowhere/points.csv",
                 "cannot write nowhere/points.csv");
  expect_failure("", "Examples:");
}

TEST_F(Tool, LosesNoFile) {
  std::ofstream("old.csv") << "old";
  fs::create_symlink("photo.png", "link.png");
  expect_failure("fast photo.png -o old.csv", "--overwrite replaces it");
  expect_failure("canny photo.png -o link.png --overwrite", "is an input");
  expect_failure("fast photo.png -o same.png --draw ./same.png", "are both");
  expect_failure("fast photo.png -o old.csv --overwrite", "File too large", "ulimit -f 8;");
  expect_failure("fast photo.png --draw drawn.png >/dev/full", "cannot write standard output");
  EXPECT_EQ(contents_of("old.csv"), "old");
  succeed("fast photo.png -o old.csv --overwrite");
  EXPECT_EQ(contents_of("old.csv"), succeed("fast photo.png"));
}

TEST_F(Tool, RunsTheExamplesInItsHelp) {
  save_example_inputs();
  for (const std::string command :
       {"", "fast", "harris", "shi-tomasi", "orb", "superpoint", "refine", "describe-orb", "canny",
        "threshold", "sobel", "check"}) {
    const std::string help = succeed(command + " --help");
    const std::string prefix = "\n  keenpoint ";
    int examples = 0;
    for (auto at = help.find(prefix); at != std::string::npos;
         at = help.find(prefix, at), ++examples) {
      at += prefix.size();
      run_example(help.substr(at, help.find('\n', at) - at));
    }
    EXPECT_GE(examples, 1) << command;
  }
}

TEST_F(Tool, RunsTheExamplesInTheManual) {
  save_example_inputs();
  int examples = 0;
  for (const char* page : {"/../README.md", "/../docs/tool.md", "/../docs/datasets.md"}) {
    std::istringstream lines(contents_of(std::string(KEENPOINT_SAMPLES) + page));
    const std::string prefix = "keenpoint ";
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(prefix)) continue;
      run_example(line.substr(prefix.size()));
      ++examples;
    }
  }
  EXPECT_GE(examples, 8);
}

}  // namespace
}  // namespace keenpoint::test
