#include "array.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keenpoint::python {
namespace {

using Code = nb::dlpack::dtype_code;

std::string dtype_name(Code code, std::size_t bits) {
  const auto sized = [&](const char* kind) { return kind + std::to_string(bits); };
  switch (code) {
    case Code::Int: return sized("int");
    case Code::UInt: return sized("uint");
    case Code::Float: return sized("float");
    case Code::Bfloat: return sized("bfloat");
    case Code::Complex: return sized("complex");
    case Code::Bool: return "bool";
    default: return "DLPack's type " + std::to_string(static_cast<int>(code));
  }
}

// From the format of Python's struct module.
std::string dtype_name(std::string_view format, std::size_t bytes) {
  static_assert(std::endian::native == std::endian::little);
  const bool is_swapped = format.starts_with('>') || format.starts_with('!');
  format.remove_prefix(std::min(format.find_first_not_of("@=<>!"), format.size()));
  const auto is_one_of = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != letters.npos;
  };
  const std::string order = is_swapped && bytes > 1 ? "big-endian " : "";
  if (is_one_of("BHILQ")) return order + dtype_name(Code::UInt, 8 * bytes);
  if (is_one_of("bhilq")) return order + dtype_name(Code::Int, 8 * bytes);
  if (is_one_of("efdg")) return order + dtype_name(Code::Float, 8 * bytes);
  if (format.starts_with('Z')) return order + dtype_name(Code::Complex, 8 * bytes);
  return is_one_of("?") ? "bool" : (is_one_of("O") ? "object" : "not a number type");
}

nb::dlpack::dtype dlpack_type(PixelType type) {
  return visit_type(type, [&]<typename T>(T) -> nb::dlpack::dtype {
    if constexpr (std::is_arithmetic_v<T>) {
      return nb::dtype<T>();
    } else {
      return {static_cast<u8>(type == PixelType::f16 ? Code::Float : Code::Bfloat), 16, 1};
    }
  });
}

int dlpack_kind(Device device) {
  if (device.is_cpu()) return nb::device::cpu::value;
  return device.kind == Device::Kind::hip ? nb::device::rocm::value : nb::device::cuda::value;
}

// `dtype_of` as a string of Python's, which is made and hashed only once.
nb::handle dtype_object(PixelType type) {
  static std::array<nb::handle, kPixelTypeCount> names;
  nb::handle& name = names[static_cast<int>(type)];
  if (!name.is_valid()) name = nb::str(dtype_of(type)).release();
  return name;
}

// Null for an object without the buffer protocol.
void* address_of_buffer(nb::handle array) {
  if (PyObject_CheckBuffer(array.ptr()) == 0) return nullptr;
  Py_buffer buffer{};
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
  void* const address = buffer.buf;
  PyBuffer_Release(&buffer);
  return address;
}

}  // namespace

const char* dtype_of(PixelType type) {
  constexpr std::array kNames{"uint8",   "uint16",  "int16",   "uint32",   "int32",
                              "float32", "float64", "float16", "bfloat16", "int64"};
  return kNames[static_cast<int>(type)];
}

std::optional<PixelType> pixel_type_named(std::string_view dtype) {
  for (int i = 0; i < kPixelTypeCount; ++i) {
    const auto type = static_cast<PixelType>(i);
    if (dtype == dtype_of(type)) return type;
  }
  return std::nullopt;
}

const Framework* Framework::of(nb::handle object) {
  // Never destroyed, since Python is gone by the time that statics are. The GIL guards it.
  static auto* const known = new std::unordered_map<PyObject*, Framework>;
  const nb::handle type = object.type();
  if (const auto found = known->find(type.ptr()); found != known->end()) return &found->second;

  const nb::object framework =
      nb::module_::import_("keenpoint._frameworks").attr("framework_of")(type);
  if (framework.is_none()) return nullptr;
  Framework methods{framework.attr("lend"),   framework.attr("make"),
                    framework.attr("finish"), framework.attr("pack"),
                    framework.attr("empty"),  nb::cast<bool>(framework.attr("is_native"))};
  return &known->emplace(type.inc_ref().ptr(), std::move(methods)).first->second;
}

Array::Array(const Check& checker, const char* argument, nb::handle array)
    : check(checker), name(argument), object(nb::borrow(array)), framework(Framework::of(array)) {
  if (framework == nullptr) {
    check.refuse<InvalidType>(name, concat("of type ", nb::inst_name(array).c_str()),
                              "a NumPy, PyTorch, CuPy or JAX array, or a PIL image");
  }
  if (!framework->empty.is_none() && PyObject_CheckBuffer(array.ptr()) != 0) {
    read_buffer(array);
    return;
  }
  const auto lent = nb::steal<nb::tuple>(framework->lend(array).release());
  stream = reinterpret_cast<void*>(nb::cast<std::uintptr_t>(lent[1]));
  if (PyCapsule_CheckExact(lent[0].ptr()) != 0) {
    read_capsule(lent[0]);
  } else {
    read_buffer(lent[0]);
  }
}

void Array::Release::operator()(Py_buffer* buffer) const {
  PyBuffer_Release(buffer);
  delete buffer;
}

void Array::set_axes(std::size_t count) {
  if (count > kMaxAxes) check.refuse(concat(name, ".ndim"), count, "up to 4");
  axes = static_cast<int>(count);
}

void Array::read_buffer(nb::handle lent) {
  buffer_.reset(new Py_buffer{});
  if (PyObject_GetBuffer(lent.ptr(), buffer_.get(), PyBUF_RECORDS_RO) != 0)
    throw nb::python_error();
  data = {buffer_->buf};
  is_writable = buffer_->readonly == 0 && lent.is(object);
  value_bytes = buffer_->itemsize;
  dtype = dtype_name(buffer_->format, value_bytes);
  set_axes(buffer_->ndim);
  std::copy_n(buffer_->shape, axes, shape.begin());
  std::copy_n(buffer_->strides, axes, strides.begin());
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
  dtype = dtype_name(static_cast<Code>(tensor_.dtype().code), tensor_.dtype().bits);
  value_bytes = tensor_.itemsize();
  set_axes(tensor_.ndim());
  for (int axis = 0; axis < axes; ++axis) {
    shape[axis] = tensor_.shape(axis);
    // Unsigned, so that no stride that a library gives can overflow the product.
    strides[axis] = static_cast<std::ptrdiff_t>(static_cast<std::size_t>(tensor_.stride(axis)) *
                                                tensor_.itemsize());
  }
}

Array Array::make(std::span<const std::size_t> extents, PixelType type, bool zeroed) const {
  const auto sizes = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(extents.size())));
  if (!sizes.is_valid()) throw nb::python_error();
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    PyTuple_SET_ITEM(sizes.ptr(), axis, nb::int_(extents[axis]).release().ptr());
  }
  nb::object array;
  void* address = nullptr;
  if (!zeroed && !framework->empty.is_none()) {
    array = framework->empty(sizes, dtype_object(type));
  } else {
    const auto pair =
        nb::steal<nb::tuple>(framework->make(sizes, dtype_object(type), object, zeroed).release());
    array = pair[0];
    address = reinterpret_cast<void*>(nb::cast<std::uintptr_t>(pair[1]));
  }
  if (address == nullptr && framework->is_native && data.device.is_cpu()) {
    address = address_of_buffer(array);
  }
  Array made =
      address == nullptr ? Array(check, "out", array) : Array(*this, array, address, extents, type);
  made.is_writable = true;
  return made;
}

Array::Array(const Array& like, nb::handle array, void* address,
             std::span<const std::size_t> extents, PixelType type)
    : check(like.check),
      name("out"),
      object(nb::borrow(array)),
      framework(like.framework),
      data{address, 0, like.data.device},
      stream(like.stream),
      dtype(dtype_of(type)),
      value_bytes(size_of(type)),
      axes(static_cast<int>(extents.size())) {
  std::ptrdiff_t stride = size_of(type);
  for (int axis = axes - 1; axis >= 0; --axis) {
    shape[axis] = extents[axis];
    strides[axis] = std::exchange(stride, stride * static_cast<std::ptrdiff_t>(extents[axis]));
  }
}

nb::object Array::finish(const Array& made) const {
  return framework->is_native ? made.object : framework->finish(made.object, object);
}

bool Array::is_packed(PixelType type) const {
  if (dtype != dtype_of(type) || reinterpret_cast<std::uintptr_t>(data.base) % value_bytes != 0) {
    return false;
  }
  std::size_t stride = value_bytes;
  for (int axis = axes - 1; axis >= 0; stride *= shape[axis--]) {
    if (shape[axis] > 1 && std::cmp_not_equal(strides[axis], stride)) return size() == 0;
  }
  return true;
}

Array Array::packed(PixelType type) && {
  if (is_packed(type)) return std::move(*this);
  Array copy(check, name, framework->pack(object, dtype_object(type)));
  if (!copy.is_packed(type)) check.refuse(name, "strided", concat("adjacent ", dtype_of(type)));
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
  const PixelType type = pixel_type_named(dtype).value();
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
                                             nullptr, dlpack_type(type), dlpack_kind(device),
                                             device.index));
}

}  // namespace keenpoint::python
