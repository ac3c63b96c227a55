// A tensor that owns device memory.
#pragma once

#include <ostream>

#include "GpuTensorTraits.h"
#include "HostShared.h"
#include "PinnedBuffer.h"
#include "TensorMemory.h"

namespace Eigen::internal::gpu {

template <typename Owner>
TensorMemory& memoryOf(const Owner& tensor) {
  return *tensor.state_.get();
}

}  // namespace Eigen::internal::gpu

namespace Eigen::contrib {

// It keeps the device that it was made with. Its memory comes from there, in stream order, and its own members queue
// their work there. Where one of them is refused, it keeps its shape and its elements.
template <typename T, int Rank, int Order>
class GpuTensor : public TensorBase<GpuTensor<T, Rank, Order>> {
  static_assert(Order == ColMajor || Order == RowMajor, "The layout of a GpuTensor is ColMajor or RowMajor.");

 public:
  using HostTensor = Tensor<T, Rank, Order>;
  using View = TensorMap<HostTensor>;
  using ConstView = TensorMap<const HostTensor>;

  using Base = TensorBase<GpuTensor>;
  using Nested = internal::gpu::SharedGpuTensor<T, Rank, Order>;
  using StorageKind = Dense;
  using Index = Eigen::Index;
  using Scalar = T;
  using RealScalar = typename NumTraits<T>::Real;
  using CoeffReturnType = T;
  using Dimensions = DSizes<Index, Rank>;
  static constexpr int NumIndices = Rank;
  static constexpr int Layout = Order;

  // Without extents it is empty, or at rank 0 has its one element. Elements are not initialised.
  explicit GpuTensor(const GpuDevice& device) : state_(emptyState(device)) { resize(dimensions()); }
  GpuTensor(const GpuDevice& device, const array<Index, Rank>& dimensions) : state_(emptyState(device)) {
    resize(dimensions);
  }
  template <typename... Extents>
  GpuTensor(const GpuDevice& device, Index first, Extents... others) : state_(emptyState(device)) {
    resize(first, others...);
  }

  // Takes the shape and the elements of a Tensor on the host, or of an expression on the device.
  template <typename Derived>
  GpuTensor(const GpuDevice& device, const TensorBase<Derived, ReadOnlyAccessors>& source)
      : state_(emptyState(device)) {
    *this = static_cast<const Derived&>(source);
  }

  // A copy is asked for by name: GpuTensor(device, other).
  GpuTensor(const GpuTensor&) = delete;
  GpuTensor(GpuTensor&& other) noexcept : state_(std::make_shared<State>(other.state_->home())) {
    *this = std::move(other);
  }
  ~GpuTensor() = default;

  // Takes the other's device too.
  GpuTensor& operator=(GpuTensor&& other) noexcept {
    state_->take(*other.state_.get());
    state_->dimensions = std::exchange(other.state_->dimensions, Dimensions());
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
    replace(internal::gpu::toShape<Rank>(host.dimensions()), [&](const GpuDevice& gpu, void* target) {
      const auto copy = [&] { gpu.memcpyHostToDevice(target, host.data(), bytesOf(host.size())); };
      return host.size() == 0 || internal::gpu::copyAndWait(gpu, copy);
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
    HostTensor host(dimensions());
#if !EIGEN_GPU_DEVICE_PASS  // where nvcc would warn of the host calls in Eigen's CPU code
    host.setZero().setValues(values);
#endif
    return *this = host;
  }

  // The elements are kept only if their number is.
  void resize(const array<Index, Rank>& dimensions) { replace(internal::gpu::toShape<Rank>(dimensions), nullptr); }
  template <typename... Extents>
  void resize(Index first, Extents... others) {
    static_assert(sizeof...(Extents) + 1 == Rank, "A GpuTensor takes one extent for each axis.");
    resize(array<Index, Rank>{{first, static_cast<Index>(others)...}});
  }

  // Waits, so failed assertions surface here. After a failed copy the result is empty, or at rank 0 is zero.
  HostTensor toHost() const {
    HostTensor host(dimensions());
    const GpuDevice* gpu = state_->workDevice();
    const auto copy = [&] {
      if (size() != 0) gpu->memcpyDeviceToHost(host.data(), data(), bytesOf(size()));
    };
    if (gpu == nullptr || !internal::gpu::copyAndWait(*gpu, copy)) {
      host.resize(Dimensions());
      std::fill_n(host.data(), host.size(), T());
    }
    return host;
  }

  // These do not wait, and can be captured. The buffer has size() elements, in this tensor's layout.
  void copyFromAsync(const PinnedBuffer<T>& buffer) {
    if (const GpuDevice* gpu = deviceFor(buffer)) gpu->memcpyHostToDevice(data(), buffer.data(), bytesOf(size()));
  }
  void copyToAsync(PinnedBuffer<T>& buffer) const {
    if (const GpuDevice* gpu = deviceFor(buffer)) gpu->memcpyDeviceToHost(buffer.data(), data(), bytesOf(size()));
  }

  using Base::device;
  const GpuDevice& device() const { return state_->home().get(); }

  EIGEN_DEVICE_FUNC Index rank() const { return Rank; }
  EIGEN_DEVICE_FUNC const Dimensions& dimensions() const { return state_->dimensions; }
  EIGEN_DEVICE_FUNC Index dimension(Index axis) const { return dimensions()[axis]; }
  EIGEN_DEVICE_FUNC Index size() const { return dimensions().TotalSize(); }
  EIGEN_DEVICE_FUNC T* data() { return static_cast<T*>(state_->data()); }
  EIGEN_DEVICE_FUNC const T* data() const { return static_cast<const T*>(state_->data()); }

  // For kernels, and for functions that take a TensorMap.
  View view() { return View(data(), dimensions()); }
  ConstView view() const { return ConstView(data(), dimensions()); }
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

 protected:
  struct Sharing {};
  EIGEN_GPU_HOST_DEVICE GpuTensor(Sharing /*tag*/, const GpuTensor& other) : state_(other.state_) {}

 private:
  using Shape = internal::gpu::Shape<Rank>;

  // It stays with this object through moves and resizes, so expressions see those as they would through a reference.
  struct State : internal::gpu::TensorMemory {
    using TensorMemory::TensorMemory;
    Dimensions dimensions;
  };

  static std::shared_ptr<State> emptyState(const GpuDevice& device) {
    return std::make_shared<State>(internal::gpu::DeviceHandle(device));
  }

  template <typename Owner>
  friend internal::gpu::TensorMemory& internal::gpu::memoryOf(const Owner& tensor);

  static std::size_t bytesOf(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  template <typename Expr>
  void evaluate(const Expr& expression) {
    using namespace internal::gpu;
    static_assert(kRankOf<Expr> == Rank, "The expression assigned to a GpuTensor has another rank.");
    const GpuDevice* own = state_->home().require("a GpuTensor");
    if (own == nullptr) return;
    Verdict verdict(own);
    const Shape shape = shapeOnGpu(expression, verdict);
    if (!verdict.ok() && !reportViolation(verdict.cause())) return;
    replace(shape, [&](const GpuDevice& gpu, void* target) {
      return completes([&] { View(static_cast<T*>(target), toDimensions<Index>(shape)).device(gpu) = expression; });
    });
  }

  // `fill` is as for TensorMemory::refill().
  template <typename Fill>
  void replace(const Shape& shape, const Fill& fill) {
    using namespace internal::gpu;
    Verdict verdict;
    verdict.requireValid(shape, "a GpuTensor");
    verdict.require(countElements(shape) <= NumTraits<Index>::highest(), "a GpuTensor of shape ", shape,
                    " has more elements than Eigen::Index can count");
    if (!verdict.ok() && !reportViolation(verdict.cause())) return;
    const auto bytes = static_cast<std::size_t>(countElements(shape)) * sizeof(T);
    if (state_->refill(bytes, fill)) state_->dimensions = toDimensions<Index>(shape);
  }

  template <int Axis, typename List>
  bool fits([[maybe_unused]] const List& list) const {
    if constexpr (Axis < Rank) {
      using namespace internal::gpu;
      const auto length = static_cast<Index>(list.size());
      Verdict verdict;
      if (!verdict.require(length <= dimension(Axis), "setValues has ", length, " entries for axis ", Index{Axis},
                           " of a GpuTensor of shape ", toShape<Rank>(dimensions()))) {
        return reportViolation(verdict.cause());
      }
      return std::all_of(list.begin(), list.end(), [this](const auto& inner) { return this->fits<Axis + 1>(inner); });
    } else {
      return true;
    }
  }

  // Null if there is nothing to copy, or after a report.
  const GpuDevice* deviceFor(const PinnedBuffer<T>& buffer) const {
    using namespace internal::gpu;
    Verdict verdict;
    const bool matches =
        verdict.require(buffer.size() == size(), "a GpuTensor of shape ", toShape<Rank>(dimensions()),
                        " is copied to or from a PinnedBuffer of ", Index{buffer.size()}, " elements") ||
        reportViolation(verdict.cause());
    return matches && size() != 0 ? state_->workDevice() : nullptr;
  }

  internal::gpu::HostShared<State> state_;
};

}  // namespace Eigen::contrib

// What an expression holds of a GpuTensor: the same tensor, kept alive.
template <typename T, int Rank, int Order>
class Eigen::internal::gpu::SharedGpuTensor : public contrib::GpuTensor<T, Rank, Order> {
  using Owner = contrib::GpuTensor<T, Rank, Order>;

 public:
  EIGEN_GPU_HOST_DEVICE SharedGpuTensor(const Owner& tensor) : Owner(typename Owner::Sharing(), tensor) {}
  EIGEN_GPU_HOST_DEVICE SharedGpuTensor(const SharedGpuTensor& other) : Owner(typename Owner::Sharing(), other) {}
  SharedGpuTensor& operator=(const SharedGpuTensor&) = delete;
  ~SharedGpuTensor() = default;
};
