// A tensor that owns device memory.
#pragma once

#include <ostream>

#include "../Lowering/GpuTensorTraits.h"
#include "DeviceMemory.h"
#include "PinnedBuffer.h"

namespace Eigen::contrib {

// It keeps the device that it was made with, whose StreamInterface must outlive it. Its memory comes from there, and
// its own members queue their work there. Where one of them is refused, it keeps its shape and its elements.
template <typename T, int Rank, int Order>
class GpuTensor : public TensorBase<GpuTensor<T, Rank, Order>> {
  static_assert(Order == ColMajor || Order == RowMajor, "The layout of a GpuTensor is ColMajor or RowMajor.");

 public:
  using HostTensor = Tensor<T, Rank, Order>;
  using View = TensorMap<HostTensor>;
  using ConstView = TensorMap<const HostTensor>;

  using Base = TensorBase<GpuTensor>;
  using Nested = const GpuTensor&;
  using StorageKind = Dense;
  using Index = Eigen::Index;
  using Scalar = T;
  using RealScalar = typename NumTraits<T>::Real;
  using CoeffReturnType = T;
  using Dimensions = DSizes<Index, Rank>;
  static constexpr int NumIndices = Rank;
  static constexpr int Layout = Order;

  // Without extents it is empty, or at rank 0 has its one element. Elements are not initialised.
  explicit GpuTensor(const GpuDevice& device) : memory_(device) { resize(dimensions_); }
  GpuTensor(const GpuDevice& device, const array<Index, Rank>& dimensions) : memory_(device) { resize(dimensions); }
  template <typename... Extents>
  GpuTensor(const GpuDevice& device, Index first, Extents... others) : memory_(device) {
    resize(first, others...);
  }

  // Takes the shape and the elements of a Tensor on the host, or of an expression on the device.
  template <typename Derived>
  GpuTensor(const GpuDevice& device, const TensorBase<Derived, ReadOnlyAccessors>& source) : memory_(device) {
    *this = static_cast<const Derived&>(source);
  }

  // A copy is asked for by name: GpuTensor(device, other).
  GpuTensor(const GpuTensor&) = delete;
  GpuTensor(GpuTensor&& other) noexcept
      : memory_(std::move(other.memory_)), dimensions_(std::exchange(other.dimensions_, Dimensions())) {}
  ~GpuTensor() = default;

  // Takes the other's device too.
  GpuTensor& operator=(GpuTensor&& other) noexcept {
    memory_ = std::move(other.memory_);
    dimensions_ = std::exchange(other.dimensions_, Dimensions());
    return *this;
  }

  // These take the shape of the right side, which may mention this tensor. The memory stays where it is unless the
  // number of elements changes.
  GpuTensor& operator=(const GpuTensor& other) {
    if (this != &other) evaluate(other);
    return *this;
  }
  template <typename Derived>
  GpuTensor& operator=(const TensorBase<Derived, ReadOnlyAccessors>& expression) {
    evaluate(static_cast<const Derived&>(expression));
    return *this;
  }
  // Waits for the copy.
  GpuTensor& operator=(const HostTensor& host) {
    replace(internal::gpu::toShape<Rank>(host.dimensions()), [&](T* target, std::size_t bytes) {
      const auto copy = [&] { device().memcpyHostToDevice(target, host.data(), bytes); };
      return bytes == 0 || internal::gpu::copyAndWait(device(), copy);
    });
    return *this;
  }

  // Eigen's own versions of these would run on the CPU.
  template <typename Other>
  GpuTensor& operator+=(const Other& other) {
    return *this = *this + other;
  }
  template <typename Other>
  GpuTensor& operator-=(const Other& other) {
    return *this = *this - other;
  }
  template <typename Other>
  GpuTensor& operator*=(const Other& other) {
    return *this = *this * other;
  }
  template <typename Other>
  GpuTensor& operator/=(const Other& other) {
    return *this = *this / other;
  }
  GpuTensor& setConstant(const T& value) { return *this = this->constant(value); }
  GpuTensor& setZero() { return setConstant(T(0)); }
  GpuTensor& setRandom() { return *this = this->random(); }
  // Elements that the lists leave out are zero.
  GpuTensor& setValues(const typename internal::Initializer<HostTensor, Rank>::InitList& values) {
    if (!fits<0>(values)) return *this;
    HostTensor host(dimensions_);
#if !EIGEN_GPU_DEVICE_PASS  // where nvcc would warn of the host calls in Eigen's CPU code
    host.setZero().setValues(values);
#endif
    return *this = host;
  }

  // The elements are kept only if their number is.
  void resize(const array<Index, Rank>& dimensions) {
    replace(internal::gpu::toShape<Rank>(dimensions), [](T*, std::size_t) { return true; });
  }
  template <typename... Extents>
  void resize(Index first, Extents... others) {
    static_assert(sizeof...(Extents) + 1 == Rank, "A GpuTensor takes one extent for each axis.");
    resize(array<Index, Rank>{{first, static_cast<Index>(others)...}});
  }

  // Waits, so failed assertions surface here. After a failed copy the result is empty, or at rank 0 is zero.
  HostTensor toHost() const {
    HostTensor host(dimensions_);
    const auto copy = [&] {
      if (size() != 0) device().memcpyDeviceToHost(host.data(), data(), bytesOf(size()));
    };
    if (!internal::gpu::copyAndWait(device(), copy)) {
      host.resize(Dimensions());
      std::fill_n(host.data(), host.size(), T());
    }
    return host;
  }

  // These do not wait, and can be captured. The buffer has size() elements, in this tensor's layout.
  void copyFromAsync(const PinnedBuffer<T>& buffer) {
    if (matches(buffer) && size() != 0) device().memcpyHostToDevice(data(), buffer.data(), bytesOf(size()));
  }
  void copyToAsync(PinnedBuffer<T>& buffer) const {
    if (matches(buffer) && size() != 0) device().memcpyDeviceToHost(buffer.data(), data(), bytesOf(size()));
  }

  using Base::device;
  const GpuDevice& device() const { return memory_.device(); }

  EIGEN_DEVICE_FUNC Index rank() const { return Rank; }
  EIGEN_DEVICE_FUNC const Dimensions& dimensions() const { return dimensions_; }
  EIGEN_DEVICE_FUNC Index dimension(Index axis) const { return dimensions_[axis]; }
  EIGEN_DEVICE_FUNC Index size() const { return dimensions_.TotalSize(); }
  EIGEN_DEVICE_FUNC T* data() { return static_cast<T*>(memory_.data()); }
  EIGEN_DEVICE_FUNC const T* data() const { return static_cast<const T*>(memory_.data()); }

  // For kernels, and for functions that take a TensorMap.
  View view() { return View(data(), dimensions_); }
  ConstView view() const { return ConstView(data(), dimensions_); }
  operator View() & { return view(); }
  operator ConstView() const& { return view(); }

  friend std::ostream& operator<<(std::ostream& stream, [[maybe_unused]] const GpuTensor& tensor) {
#if !EIGEN_GPU_DEVICE_PASS  // as in setValues
    HostTensor host = tensor.toHost();
    // A vector reads the same in either order. Eigen 5 shuffles a column-major one, and g++ -O3 warns about that.
    stream << TensorMap<Tensor<T, Rank, Rank == 1 ? RowMajor : Order>>(host.data(), host.dimensions());
#endif
    return stream;
  }

 private:
  using Shape = internal::gpu::Shape<Rank>;

  static std::size_t bytesOf(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  template <typename Expr>
  void evaluate(const Expr& expression) {
    using namespace internal::gpu;
    static_assert(kRankOf<Expr> == Rank, "The expression assigned to a GpuTensor has another rank.");
    Verdict verdict(&device());
    const Shape shape = shapeOnGpu(expression, verdict);
    if (!verdict.ok() && !reportViolation(verdict.cause())) return;
    replace(shape, [&](T* target, std::size_t) {
      return completes([&] { View(target, toDimensions<Index>(shape)).device(device()) = expression; });
    });
  }

  // The old memory stays until `fill(target, bytes)` has succeeded, because that may read it.
  template <typename Fill>
  void replace(const Shape& shape, const Fill& fill) {
    using namespace internal::gpu;
    Verdict verdict;
    if (!verdict.requireValid(shape, "a GpuTensor") && !reportViolation(verdict.cause())) return;
    const std::size_t bytes = bytesOf(countElements(shape));
    if (bytes == memory_.bytes()) {
      if (!fill(data(), bytes)) return;
    } else {
      DeviceMemory fresh(device(), bytes);
      if (fresh.bytes() != bytes || !fill(static_cast<T*>(fresh.data()), bytes)) return;
      memory_ = std::move(fresh);
    }
    dimensions_ = toDimensions<Index>(shape);
  }

  template <int Axis, typename List>
  bool fits([[maybe_unused]] const List& list) const {
    if constexpr (Axis < Rank) {
      using namespace internal::gpu;
      const auto length = static_cast<Index>(list.size());
      Verdict verdict;
      if (!verdict.require(length <= dimension(Axis), "setValues has ", length, " entries for axis ", Index{Axis},
                           " of a GpuTensor of shape ", toShape<Rank>(dimensions_))) {
        return reportViolation(verdict.cause());
      }
      return std::all_of(list.begin(), list.end(), [this](const auto& inner) { return this->fits<Axis + 1>(inner); });
    } else {
      return true;
    }
  }

  bool matches(const PinnedBuffer<T>& buffer) const {
    using namespace internal::gpu;
    Verdict verdict;
    return verdict.require(buffer.size() == size(), "a GpuTensor of shape ", toShape<Rank>(dimensions_),
                           " is copied to or from a PinnedBuffer of ", Index{buffer.size()}, " elements") ||
           reportViolation(verdict.cause());
  }

  internal::gpu::DeviceMemory memory_;
  Dimensions dimensions_;
};

}  // namespace Eigen::contrib
