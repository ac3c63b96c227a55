// A tensor that owns device memory.
#pragma once

#include <ostream>
#include <vector>

#include "../Runtime/Memory/HostMemory.h"
#include "GpuTensorTraits.h"
#include "HostShared.h"
#include "PinnedBuffer.h"
#include "TensorMemory.h"

namespace Eigen::internal::gpu {

template <typename Owner>
TensorMemory& memoryOf(const Owner& tensor) {
  return *tensor.state_.get();
}

// `Sign` is that of a compound assignment, or '='.
template <char Sign>
struct AssignToOwner {
  template <typename Owner, typename Right>
  static void apply(Owner& left, const Right& right) {
    if constexpr (Sign == '+') left.assign(left + right);
    if constexpr (Sign == '-') left.assign(left - right);
    if constexpr (Sign == '*') left.assign(left * right);
    if constexpr (Sign == '/') left.assign(left / right);
  }
};

template <>
struct AssignToOwner<'='> {
  template <typename Owner, typename Right>
  static auto apply(Owner& left, const Right& right) -> decltype(left.assign(right)) {
    left.assign(right);
  }
};

}  // namespace Eigen::internal::gpu

namespace Eigen::contrib {

/// A tensor that owns device memory, and is an Eigen expression. It keeps the device that it was made with. Its memory
/// comes from there, in stream order, and its own members queue their work there. Where one of them is refused, it
/// keeps its shape and its elements.
/// @ingroup containers
template <typename T, int Rank, int Order>
class GpuTensor : public TensorBase<GpuTensor<T, Rank, Order>> {
  static_assert(Order == ColMajor || Order == RowMajor, "The layout of a GpuTensor is ColMajor or RowMajor.");

  using Caller = internal::gpu::Caller;
  using InStatement = internal::gpu::InStatement;
  using DeviceArgument = internal::gpu::Placed<GpuDevice>;
  template <char Sign>
  using Right = internal::gpu::RightSide<internal::gpu::AssignToOwner<Sign>, GpuTensor>;

 public:
  /// The Tensor of the same type on the host.
  using HostTensor = Tensor<T, Rank, Order>;
  /// A map of it.
  using View = TensorMap<HostTensor>;
  /// A map that cannot be written.
  using ConstView = TensorMap<const HostTensor>;

  /// As in Eigen's Tensor.
  using Base = TensorBase<GpuTensor>;
  /// What an expression holds of it: a share that keeps it alive.
  using Nested = internal::gpu::SharedGpuTensor<T, Rank, Order>;
  /// As in Eigen's Tensor.
  using StorageKind = Dense;
  /// The type of extents.
  using Index = Eigen::Index;
  /// The type of elements.
  using Scalar = T;
  /// That of their real parts.
  using RealScalar = typename NumTraits<T>::Real;
  /// As in Eigen's Tensor.
  using CoeffReturnType = T;
  /// The type of its shape.
  using Dimensions = DSizes<Index, Rank>;
  /// The rank.
  static constexpr int NumIndices = Rank;
  /// ColMajor or RowMajor.
  static constexpr int Layout = Order;

  /// Without extents it is empty, or at rank 0 has its one element. Elements are not initialised.
  explicit GpuTensor(const DeviceArgument& device) : state_(emptyState(device.value)) {
    resize(dimensions(), device.caller);
  }
  /// Of this shape, not initialised.
  GpuTensor(const DeviceArgument& device, const array<Index, Rank>& dimensions) : state_(emptyState(device.value)) {
    resize(dimensions, device.caller);
  }
  /// Of these extents, not initialised.
  template <typename... Extents>
  GpuTensor(const DeviceArgument& device, Index first, Extents... others) : state_(emptyState(device.value)) {
    resize(internal::gpu::Placed<Index>(first, device.caller), others...);
  }

  /// Takes the shape and the elements of a Tensor or a TensorMap on the host, or of an expression on the device.
  template <typename Derived>
  GpuTensor(const DeviceArgument& device, const TensorBase<Derived, ReadOnlyAccessors>& source)
      : state_(emptyState(device.value)) {
    const InStatement statement(device.caller);
    assign(static_cast<const Derived&>(source));
  }

  /// At rank 1, takes the elements of a vector. For other ranks, pass a TensorMap of its data.
  template <typename Allocator>
  GpuTensor(const DeviceArgument& device, const std::vector<T, Allocator>& values) : state_(emptyState(device.value)) {
    const InStatement statement(device.caller);
    assign(values);
  }

  /// A copy is asked for by name: GpuTensor(device, other).
  GpuTensor(const GpuTensor&) = delete;
  /// Takes the other's memory, and leaves it empty.
  GpuTensor(GpuTensor&& other) noexcept : state_(std::make_shared<State>(other.state_->home())) {
    *this = std::move(other);
  }
  ~GpuTensor() = default;

  /// The same. Takes the other's device too.
  GpuTensor& operator=(GpuTensor&& other) & noexcept {
    state_->take(*other.state_.get());
    state_->dimensions = std::exchange(other.state_->dimensions, Dimensions());
    return *this;
  }

  /// Copies the shape and the elements of another GpuTensor, of an expression, which may mention this tensor, or of a
  /// Tensor, a TensorMap or a std::vector on the host, for which it waits. The memory stays where it is unless the
  /// number of elements changes.
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it returns *this
  GpuTensor& operator=(const Right<'='>& right) & { return right.applyTo(*this); }
  // Keeps the compiler from declaring one that would come before the above.
  GpuTensor& operator=(const GpuTensor&) && = delete;

  /// Adds a tensor or a scalar, on the device. Eigen's own compound assignments would run on the CPU.
  GpuTensor& operator+=(const Right<'+'>& right) { return right.applyTo(*this); }
  /// Subtracts one.
  GpuTensor& operator-=(const Right<'-'>& right) { return right.applyTo(*this); }
  /// Multiplies by one.
  GpuTensor& operator*=(const Right<'*'>& right) { return right.applyTo(*this); }
  /// Divides by one.
  GpuTensor& operator/=(const Right<'/'>& right) { return right.applyTo(*this); }
  /// Sets every element to `value`.
  GpuTensor& setConstant(const T& value, Caller caller = Caller()) {
    return *this = Right<'='>(this->constant(value), caller);
  }
  /// Sets every element to zero.
  GpuTensor& setZero(Caller caller = Caller()) { return setConstant(T(0), caller); }
  /// Draws every element, as `random()` does.
  GpuTensor& setRandom(Caller caller = Caller()) { return *this = Right<'='>(this->random(), caller); }
  /// The same, from a generator such as `internal::NormalRandomGenerator<T>`.
  template <typename Generator>
  GpuTensor& setRandom(Caller caller = Caller()) {
    return *this = Right<'='>(this->template random<Generator>(), caller);
  }
  /// Sets the elements from nested lists. Elements that the lists leave out are zero.
  GpuTensor& setValues(const typename internal::Initializer<HostTensor, Rank>::InitList& values,
                       Caller caller = Caller()) {
    const InStatement statement(caller);
    if (!fits<0>(values)) return *this;
    HostTensor host(dimensions());
#if !EIGEN_GPU_DEVICE_PASS  // where nvcc would warn of the host calls in Eigen's CPU code
    host.setZero().setValues(values);
#endif
    return *this = host;
  }

  /// Gives it this shape. The elements are kept only if their number is.
  void resize(const array<Index, Rank>& dimensions, Caller caller = Caller()) {
    const InStatement statement(caller);
    replace(internal::gpu::toShape<Rank>(dimensions), nullptr);
  }
  /// The same, with an extent for each axis.
  template <typename... Extents>
  void resize(internal::gpu::Placed<Index> first, Extents... others) {
    static_assert(sizeof...(Extents) + 1 == Rank, "A GpuTensor takes one extent for each axis.");
    resize(array<Index, Rank>{{first.value, static_cast<Index>(others)...}}, first.caller);
  }

  /// A copy on the host. Waits, so failed assertions surface here. After a failed copy the result is empty, or at rank
  /// 0 is zero.
  HostTensor toHost(Caller caller = Caller()) const {
    const InStatement statement(caller);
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

  /// Queues a copy from a buffer that has size() elements, in this tensor's layout. It does not wait, and can be
  /// captured.
  void copyFromAsync(const PinnedBuffer<T>& buffer, Caller caller = Caller()) {
    const InStatement statement(caller);
    if (const GpuDevice* gpu = deviceFor(buffer)) gpu->memcpyHostToDevice(data(), buffer.data(), bytesOf(size()));
  }
  /// The same, to the buffer.
  void copyToAsync(PinnedBuffer<T>& buffer, Caller caller = Caller()) const {
    const InStatement statement(caller);
    if (const GpuDevice* gpu = deviceFor(buffer)) gpu->memcpyDeviceToHost(buffer.data(), data(), bytesOf(size()));
  }

  /// As in Eigen, whose own would copy the tensor for a cast to its own type.
  template <typename To>
  EIGEN_DEVICE_FUNC const TensorConversionOp<To, const GpuTensor> cast() const {
    return TensorConversionOp<To, const GpuTensor>(*this);
  }

  using Base::reshape;
  /// As in Eigen, with the shape in braces: `x.reshape({32, 128})`.
  template <std::size_t Count>
  auto reshape(const Index (&extents)[Count]) const {
    return Base::reshape(listOf(extents));
  }
  /// The same, for writing.
  template <std::size_t Count>
  auto reshape(const Index (&extents)[Count]) {
    return Base::reshape(listOf(extents));
  }

  using Base::device;
  /// The device that it was made with.
  const GpuDevice& device() const { return state_->home().get(); }

  /// The number of axes.
  EIGEN_DEVICE_FUNC Index rank() const { return Rank; }
  /// The shape.
  EIGEN_DEVICE_FUNC const Dimensions& dimensions() const { return state_->dimensions; }
  /// The extent of one axis.
  EIGEN_DEVICE_FUNC Index dimension(Index axis) const { return dimensions()[axis]; }
  /// The number of elements.
  EIGEN_DEVICE_FUNC Index size() const { return dimensions().TotalSize(); }
  /// Its device memory.
  EIGEN_DEVICE_FUNC T* data() { return static_cast<T*>(state_->data()); }
  /// Its device memory.
  EIGEN_DEVICE_FUNC const T* data() const { return static_cast<const T*>(state_->data()); }

  /// A map, for kernels and for functions that take a TensorMap.
  View view() { return View(data(), dimensions()); }
  /// The same, for reading.
  ConstView view() const { return ConstView(data(), dimensions()); }
  /// As view().
  operator View() & { return view(); }
  /// As view().
  operator ConstView() const& { return view(); }

  /// Prints a copy from toHost().
  friend std::ostream& operator<<(std::ostream& stream, [[maybe_unused]] const GpuTensor& tensor) {
#if !EIGEN_GPU_DEVICE_PASS  // as in setValues
    HostTensor host = tensor.toHost();
    // A vector reads the same in either order. Eigen 5 shuffles a column-major one, and g++ -O3 warns about that.
    stream << TensorMap<Tensor<T, Rank, Rank == 1 ? RowMajor : Order>>(host.data(), host.dimensions());
#endif
    return stream;
  }

 protected:
  /// Selects the constructor below.
  struct Sharing {};
  /// Shares the other's state, for Nested.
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

  template <char>
  friend struct internal::gpu::AssignToOwner;

  void assign(const GpuTensor& other) {
    if (this != &other) evaluate(other);
  }
  template <typename Derived>
  void assign(const TensorBase<Derived, ReadOnlyAccessors>& expression) {
    evaluate(static_cast<const Derived&>(expression));
  }
  template <typename Plain, int Options, template <class> class MakePointer>
  void assign(const TensorMap<Plain, Options, MakePointer>& map) {
    const std::optional<bool> pageable =
        map.size() > 0 && map.data() != nullptr ? internal::gpu::isPageable(map.data()) : false;
    if (pageable) *pageable ? upload(map.data(), internal::gpu::toShape<Rank>(map.dimensions())) : evaluate(map);
  }
  void assign(const HostTensor& host) { upload(host.data(), internal::gpu::toShape<Rank>(host.dimensions())); }
  template <typename Allocator>
  void assign(const std::vector<T, Allocator>& values) {
    static_assert(Rank == 1, "A std::vector has no shape: pass a TensorMap of its data().");
    upload(values.data(), {static_cast<internal::gpu::Index>(values.size())});
  }

  void upload(const T* values, const Shape& shape) {
    const auto count = static_cast<Index>(internal::gpu::countElements(shape));
    replace(shape, [&](const GpuDevice& gpu, void* target) {
      return count == 0 ||
             internal::gpu::copyAndWait(gpu, [&] { gpu.memcpyHostToDevice(target, values, bytesOf(count)); });
    });
  }

  template <std::size_t Count>
  static auto listOf(const Index (&extents)[Count]) {
    return internal::gpu::toDimensions<Index>(internal::gpu::toShape<Count>(extents));
  }

  static std::size_t bytesOf(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  template <typename Expr>
  void evaluate(const Expr& expression) {
    using namespace internal::gpu;
    static_assert(kRankOf<Expr> == Rank, "The expression assigned to a GpuTensor has another rank.");
    const GpuDevice* own = state_->home().require("a GpuTensor");
    if (own == nullptr) return;
    ShapeCheck check(own);
    const Shape shape = shapeOnGpu(expression, check);
    if (!check.ok() && !reportViolation(check.cause())) return;
    replace(shape, [&](const GpuDevice& gpu, void* target) {
      return completes([&] { View(static_cast<T*>(target), toDimensions<Index>(shape)).device(gpu) = expression; });
    });
  }

  // `fill` is as for TensorMemory::refill().
  template <typename Fill>
  void replace(const Shape& shape, const Fill& fill) {
    using namespace internal::gpu;
    ShapeCheck check;
    check.requireValid(shape, "a GpuTensor");
    check.require(countElements(shape) <= NumTraits<Index>::highest(), "a GpuTensor of shape ", shape,
                  " has more elements than Eigen::Index can count");
    if (!check.ok() && !reportViolation(check.cause())) return;
    const auto bytes = static_cast<std::size_t>(countElements(shape)) * sizeof(T);
    if (state_->refill(bytes, fill)) state_->dimensions = toDimensions<Index>(shape);
  }

  template <int Axis, typename List>
  bool fits([[maybe_unused]] const List& list) const {
    if constexpr (Axis < Rank) {
      using namespace internal::gpu;
      const auto length = static_cast<Index>(list.size());
      ShapeCheck check;
      if (!check.require(length <= dimension(Axis), "setValues has ", length, " entries for axis ", Index{Axis},
                         " of a GpuTensor of shape ", toShape<Rank>(dimensions()))) {
        return reportViolation(check.cause());
      }
      return std::all_of(list.begin(), list.end(), [this](const auto& inner) { return this->fits<Axis + 1>(inner); });
    } else {
      return true;
    }
  }

  // Null if there is nothing to copy, or after a report.
  const GpuDevice* deviceFor(const PinnedBuffer<T>& buffer) const {
    using namespace internal::gpu;
    ShapeCheck check;
    const bool matches = check.require(buffer.size() == size(), "a GpuTensor of shape ", toShape<Rank>(dimensions()),
                                       " is copied to or from a PinnedBuffer of ", Index{buffer.size()}, " elements") ||
                         reportViolation(check.cause());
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
