// hloc's feature file: an HDF5 group for each image.

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "formats/format.h"

namespace keenpoint::cli {
namespace {

constexpr const char* kKeypoints = "keypoints";
constexpr const char* kUncertainty = "uncertainty";

// hloc expects a point to be off by this many of the pixels that the detector saw.
constexpr double kDetectionNoise = 2;

// hloc's matchers take the product of two descriptors of unit length. For 256 of these values, that
// is 1 less their Hamming distance over 128.
constexpr std::array kValueOfBit{-1.0F / 16, 1.0F / 16};

// HDF5's own cache would grow with the number of images, to hundreds of megabytes.
constexpr std::size_t kMetadataCacheBytes = 128 << 10;

// HDF5 may abort if it closes anything after a write has failed. That ends the run anyway.
bool is_disk_full = false;

template <typename Result>
Result check(Result result) {
  if (result >= 0) return result;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
    is_disk_full = true;
    throw std::system_error(errno, std::generic_category(), "cannot write the HDF5 file");
  }
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw std::runtime_error("HDF5: " + cause);
}

class Handle {
 public:
  Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ != H5I_INVALID_HID && !is_disk_full) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  // Closing writes what was buffered, so it can fail.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

Handle file_access() {
  // At exit HDF5 would try again to close a file that the disk had no room for, and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access = H5Pcreate(H5P_FILE_ACCESS);
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Pget_mdc_config(access, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = kMetadataCacheBytes;
  check(H5Pset_mdc_config(access, &cache));
  return access;
}

void write_attribute(hid_t group, const char* owner, const char* name, hid_t type,
                     const void* value) {
  const Handle scalar = H5Screate(H5S_SCALAR);
  Handle attribute =
      H5Acreate_by_name(group, owner, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  check(H5Awrite(attribute, type, value));
  attribute.close();
}

void write_dataset(hid_t group, const char* name, hid_t space, hid_t type, const void* values) {
  Handle dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (H5Sget_simple_extent_npoints(space) > 0) {
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }
  dataset.close();
}

void write_array(hid_t group, const char* name, std::initializer_list<hsize_t> sides, hid_t type,
                 const void* values) {
  const Handle space = H5Screate_simple(static_cast<int>(sides.size()), sides.begin(), nullptr);
  write_dataset(group, name, space, type, values);
}

// Not with H5Ocopy, which crashes on a full disk.
void copy_dataset(hid_t from, hid_t to, const char* name, std::vector<std::byte>& buffer) {
  const Handle dataset = H5Dopen2(from, name, H5P_DEFAULT);
  const Handle space = H5Dget_space(dataset);
  const Handle type = H5Dget_type(dataset);
  buffer.resize(H5Sget_simple_extent_npoints(space) * H5Tget_size(type));
  if (!buffer.empty()) check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer.data()));
  write_dataset(to, name, space, type, buffer.data());
}

std::vector<std::string> members_of(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

void write_uncertainty(hid_t group, double pixels) {
  write_attribute(group, kKeypoints, kUncertainty, H5T_NATIVE_DOUBLE, &pixels);
}

double read_uncertainty(hid_t group) {
  const Handle attribute =
      H5Aopen_by_name(group, kKeypoints, kUncertainty, H5P_DEFAULT, H5P_DEFAULT);
  double pixels = 0;
  check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &pixels));
  return pixels;
}

// hloc has a column for each point. A few points are taken at a time, to stay in the cache.
template <typename Value>
void fill_columns(std::vector<float>& out, std::size_t rows, std::size_t count,
                  const Value& value_of) {
  constexpr std::size_t kStep = 16;
  out.resize(rows * count);
  for (std::size_t first = 0; first < count; first += kStep) {
    const std::size_t end = std::min(first + kStep, count);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = first; i < end; ++i) out[row * count + i] = value_of(i, row);
    }
  }
}

class HlocFile : public PointWriter {
 public:
  HlocFile(const std::filesystem::path& path, const Layout& layout)
      : layout_(layout), file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_)) {
    check(H5Pset_create_intermediate_group(links_, 1));
    check(H5Pset_char_encoding(links_, H5T_CSET_UTF8));

    const Handle text = H5Tcopy(H5T_C_S1);
    check(H5Tset_size(text, H5T_VARIABLE));
    check(H5Tset_cset(text, H5T_CSET_UTF8));
    const char* settings = layout.settings.c_str();
    write_attribute(file_, ".", "keenpoint", text, static_cast<const void*>(&settings));
  }

  Extent add(const Record& record) override {
    const Features& features = record.features;
    const Keypoints& points = features.points;
    const hsize_t count = points.size();
    Handle group = create_group(record.name);
    write_array(group, kKeypoints, {count, 2}, H5T_NATIVE_FLOAT, points.xy.data());
    write_uncertainty(group, kDetectionNoise * features.shrinkage);
    write_array(group, "scores", {count}, H5T_NATIVE_FLOAT, points.score.data());
    if (layout_.extras.level) {
      write_array(group, "levels", {count}, H5T_NATIVE_INT32, points.level.data());
      values_.resize(count);
      for (std::size_t i = 0; i < count; ++i) values_[i] = features.scale(i);
      write_array(group, "scales", {count}, H5T_NATIVE_FLOAT, values_.data());
    }
    if (layout_.extras.angle) {
      write_array(group, "oris", {count}, H5T_NATIVE_FLOAT, points.angle.data());
    }
    write_descriptors(group, points);
    const std::array<std::int64_t, 2> size{record.shape.width, record.shape.height};
    write_array(group, "image_size", {size.size()}, H5T_NATIVE_INT64, size.data());
    group.close();
    return {};
  }

  void open_part(const std::filesystem::path& part) override {
    part_.emplace(H5Fopen(part.c_str(), H5F_ACC_RDONLY, access_));
  }

  void copy(const std::string& name, Extent /*unused*/) override {
    const Handle from = H5Gopen2(*part_, name.c_str(), H5P_DEFAULT);
    Handle group = create_group(name);
    for (const std::string& dataset : members_of(from)) {
      copy_dataset(from, group, dataset.c_str(), bytes_);
    }
    write_uncertainty(group, read_uncertainty(from));
    group.close();
  }

  void close() override {
    check(H5Fflush(file_, H5F_SCOPE_LOCAL));
    file_.close();
  }

 private:
  void write_descriptors(hid_t group, const Keypoints& points) {
    const hsize_t count = points.size();
    const auto write = [&](hsize_t rows, const auto& value_of) {
      fill_columns(values_, rows, count, value_of);
      write_array(group, "descriptors", {rows, count}, H5T_NATIVE_FLOAT, values_.data());
    };
    if (layout_.extras.descriptors) {
      write(kDescriptorSize, [&](std::size_t i, std::size_t row) {
        return points.descriptors[i * kDescriptorSize + row];
      });
    }
    if (!layout_.extras.binary_descriptors) return;
    const std::uint8_t* bytes = points.binary_descriptors.data();
    write_array(group, "binary_descriptors", {count, kBinaryDescriptorSize}, H5T_NATIVE_UINT8,
                bytes);
    write(hsize_t{8} * kBinaryDescriptorSize, [&](std::size_t i, std::size_t bit) {
      return kValueOfBit[bytes[i * kBinaryDescriptorSize + bit / 8] >> bit % 8 & 1];
    });
  }

  Handle create_group(const std::string& name) {
    return H5Gcreate2(file_, name.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT);
  }

  const Layout& layout_;
  Handle access_ = file_access();
  Handle links_ = H5Pcreate(H5P_LINK_CREATE);
  Handle file_;
  std::optional<Handle> part_;
  std::vector<float> values_;
  std::vector<std::byte> bytes_;
};

std::unique_ptr<PointWriter> create(const std::filesystem::path& path, const Layout& layout) {
  return std::make_unique<HlocFile>(path, layout);
}

}  // namespace

PointFormat hloc_format() {
  return {.name = "hloc",
          .endings = {"h5", "hdf5"},
          .upright = false,
          .to_text = nullptr,
          .create = create};
}

}  // namespace keenpoint::cli
