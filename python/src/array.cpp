#include "array.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "numpy_arrays.h"

namespace keenpoint::python {
namespace {

using Code = nb::dlpack::dtype_code;

// In the order of Dtype::Kind.
constexpr std::array kCodes{Code::UInt,   Code::Int,     Code::Float,
                            Code::Bfloat, Code::Complex, Code::Bool};

Dtype from_dlpack(nb::dlpack::dtype type) {
  const auto* code = std::ranges::find(kCodes, static_cast<Code>(type.code));
  if (code == kCodes.end() || type.lanes != 1) return {};
  return {static_cast<Dtype::Kind>(code - kCodes.begin()), type.bits / 8U};
}

nb::dlpack::dtype to_dlpack(Dtype type) {
  return {static_cast<u8>(kCodes[std::to_underlying(type.kind)]), static_cast<u8>(8 * type.bytes),
          1};
}

int dlpack_kind(Device device) {
  if (device.is_cpu()) return nb::device::cpu::value;
  return device.kind == Device::Kind::hip ? nb::device::rocm::value : nb::device::cuda::value;
}

// Its name as a string of Python's, which is made and hashed only once.
nb::handle dtype_object(PixelType type) {
  static std::array<nb::handle, kPixelTypeCount> names;
  nb::handle& name = names[std::to_underlying(type)];
  if (!name.is_valid()) name = nb::str(Dtype::of(type).name().c_str()).release();
  return name;
}

}  // namespace

const Framework* Framework::of(nb::handle object) {
  // Never destroyed, since Python is gone by the time that statics are. The GIL guards it.
  static auto* const known = new std::unordered_map<PyObject*, Framework>;
  const nb::handle type = object.type();
  if (const auto found = known->find(type.ptr()); found != known->end()) return &found->second;

  const nb::object framework =
      nb::module_::import_("keenpoint._frameworks").attr("framework_of")(type);
  if (framework.is_none()) return nullptr;
  Framework methods{framework.attr("lend"),
                    framework.attr("make"),
                    framework.attr("finish"),
                    framework.attr("pack"),
                    nb::cast<bool>(framework.attr("is_numpy")),
                    nb::cast<bool>(framework.attr("is_native"))};
  if (methods.is_numpy) load_numpy();
  return &known->emplace(type.inc_ref().ptr(), std::move(methods)).first->second;
}

Array::Array(const Check& checker, const char* argument, nb::handle array)
    : check(checker), name(argument), object(nb::borrow(array)), framework(Framework::of(array)) {
  if (framework == nullptr) {
    check.refuse<InvalidType>(name, concat("of type ", nb::inst_name(array).c_str()),
                              "a NumPy, PyTorch, CuPy or JAX array, or a PIL image");
  }
  if (framework->is_numpy) {
    lent_ = is_numpy_array(array) ? object : framework->lend(array);
    read_numpy_array(lent_, *this);
    return;
  }
  const auto lent = nb::cast<nb::tuple>(framework->lend(array));
  stream = reinterpret_cast<void*>(nb::cast<std::uintptr_t>(lent[1]));
  read_capsule(lent[0]);
}

void Array::set_axes(std::size_t count) {
  if (count > kMaxAxes) check.refuse(concat(name, ".ndim"), count, "up to 4");
  axes = static_cast<int>(count);
}

void Array::set_packed_strides() {
  std::size_t stride = dtype.bytes;
  for (int axis = axes - 1; axis >= 0; stride *= shape[axis--]) {
    strides[axis] = static_cast<std::ptrdiff_t>(stride);
  }
}

void Array::read_capsule(nb::handle lent) {
  tensor_ = nb::cast<nb::ndarray<nb::ro>>(lent, false);
  data = {const_cast<void*>(tensor_.data())};
  switch (tensor_.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value: break;
    case nb::device::rocm::value: data.device = Device::hip(tensor_.device_id()); break;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: data.device = Device::cuda(tensor_.device_id()); break;
    default:
      check.refuse(concat(name, ".device"), concat("DLPack's device ", tensor_.device_type()),
                   "a CPU or a CUDA or ROCm GPU");
  }
  is_writable = framework->is_native;
  dtype = from_dlpack(tensor_.dtype());
  set_axes(tensor_.ndim());
  for (int axis = 0; axis < axes; ++axis) {
    shape[axis] = tensor_.shape(axis);
    // Unsigned, so that no stride that a library gives can overflow the product.
    strides[axis] = static_cast<std::ptrdiff_t>(static_cast<std::size_t>(tensor_.stride(axis)) *
                                                tensor_.itemsize());
  }
}

Array Array::make(std::span<const std::size_t> extents, PixelType type, bool zeroed) const {
  if (framework->is_numpy) {
    auto [array, address] = make_numpy_array(extents, type, zeroed);
    return {*this, std::move(array), address, extents, type};
  }
  const auto sizes = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(extents.size())));
  if (!sizes.is_valid()) throw nb::python_error();
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    PyTuple_SET_ITEM(sizes.ptr(), axis, nb::int_(extents[axis]).release().ptr());
  }
  const auto pair = nb::cast<nb::tuple>(framework->make(sizes, dtype_object(type), object, zeroed));
  if (const auto address = nb::cast<std::uintptr_t>(pair[1])) {
    return {*this, pair[0], reinterpret_cast<void*>(address), extents, type};
  }
  Array made(check, "out", pair[0]);
  made.is_writable = true;
  return made;
}

Array::Array(const Array& like, nb::object array, void* address,
             std::span<const std::size_t> extents, PixelType type)
    : check(like.check),
      name("out"),
      object(std::move(array)),
      framework(like.framework),
      data{address, 0, like.data.device},
      stream(like.stream),
      is_writable(true),
      dtype(Dtype::of(type)),
      axes(static_cast<int>(extents.size())) {
  for (int axis = 0; axis < axes; ++axis) shape[axis] = extents[axis];
  set_packed_strides();
}

nb::object Array::finish(const Array& made) const {
  return framework->is_native ? made.object : framework->finish(made.object, object);
}

bool Array::is_packed(PixelType type) const {
  if (dtype != Dtype::of(type) || reinterpret_cast<std::uintptr_t>(data.base) % dtype.bytes != 0) {
    return false;
  }
  std::size_t stride = dtype.bytes;
  for (int axis = axes - 1; axis >= 0; stride *= shape[axis--]) {
    if (shape[axis] > 1 && std::cmp_not_equal(strides[axis], stride)) return size() == 0;
  }
  return true;
}

Array Array::packed(PixelType type) && {
  if (is_packed(type)) return std::move(*this);
  Array copy(check, name, framework->pack(object, dtype_object(type)));
  if (!copy.is_packed(type))
    check.refuse(name, "strided", concat("adjacent ", Dtype::of(type).name()));
  return copy;
}

std::size_t Array::size() const {
  return std::reduce(shape.begin(), shape.begin() + axes, std::size_t{1}, std::multiplies());
}

std::string Array::shape_text() const {
  std::string text = "(";
  for (int axis = 0; axis < axes; ++axis) text += concat(axis > 0 ? ", " : "", shape[axis]);
  return text + (axes == 1 ? ",)" : ")");
}

nb::object allocate(const nb::tuple& shape, const std::string& dtype, nb::handle like,
                    bool zeroed) {
  const PixelType type = pixel_type_named(dtype);
  std::vector<std::size_t> extents;
  std::size_t bytes = size_of(type);
  for (const nb::handle extent : shape)
    bytes *= extents.emplace_back(nb::cast<std::size_t>(extent));

  const Device device = Array(Check("allocate"), "like", like).data.device;
  auto buffer = std::make_unique<Buffer>(bytes, device);
  const MutableAddress address = buffer->address();
  if (zeroed) copy(default_context(device), {std::vector<std::byte>(bytes).data()}, address, bytes);
  const nb::capsule owner(buffer.release(),
                          [](void* owned) noexcept { delete static_cast<Buffer*>(owned); });
  return nb::cast(nb::ndarray<nb::array_api>(address.base, extents.size(), extents.data(), owner,
                                             nullptr, to_dlpack(Dtype::of(type)),
                                             dlpack_kind(device), device.index));
}

}  // namespace keenpoint::python
