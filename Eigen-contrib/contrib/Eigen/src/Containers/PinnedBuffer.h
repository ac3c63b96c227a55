// Page-locked host memory, which a GPU can copy to and from while the host goes on.
#pragma once

#include "../Runtime/Memory/Capture.h"

namespace Eigen {
namespace internal::gpu {

// Null after a failure, which has been reported.
inline std::shared_ptr<Storage> allocatePinned(std::size_t bytes) {
  void* memory = nullptr;
  std::shared_ptr<Storage> storage;
  const auto allocate = [&] {
    if (!EIGEN_GPU_TRY(gpuMallocHost(&memory, bytes))) return false;
    storage = Capture::makeStorage(
        PointerInfo{MemoryKind::Pinned, -1, reinterpret_cast<std::uintptr_t>(memory), bytes}, nullptr,
        [](Storage& own) { giveBack([&] { return EIGEN_GPU_TRY(gpuFreeHost(own.data())); }); });
    return true;
  };
  return (Capture::around() != nullptr ? outsideCapture(allocate) : allocate()) ? storage : nullptr;
}

}  // namespace internal::gpu

namespace contrib {

/// Page-locked host memory, which a GPU can copy to and from while the host goes on.
/// @ingroup containers
template <typename T>
class PinnedBuffer {
  static_assert(std::is_trivially_destructible_v<T>, "A PinnedBuffer neither constructs nor destroys its elements.");

 public:
  /// Empty.
  PinnedBuffer() = default;

  /// `size` elements, not initialised. It is empty after a failure, which has been reported.
  explicit PinnedBuffer(std::ptrdiff_t size, internal::gpu::Caller caller = internal::gpu::Caller()) {
    const internal::gpu::InStatement statement(caller);
    using namespace internal::gpu;
    if (size < 0 || size > PTRDIFF_MAX / static_cast<std::ptrdiff_t>(sizeof(T))) {
      reportViolation("a PinnedBuffer has the size " + std::to_string(size) + ", which is negative or too large");
      return;
    }
    if (size != 0) memory_ = allocatePinned(static_cast<std::size_t>(size) * sizeof(T));
  }

  /// Leaves `other` empty.
  PinnedBuffer(PinnedBuffer&& other) noexcept = default;
  /// Leaves `other` empty.
  PinnedBuffer& operator=(PinnedBuffer&& other) noexcept {
    if (const auto old = std::exchange(memory_, std::exchange(other.memory_, nullptr))) old->replaced = true;
    return *this;
  }
  ~PinnedBuffer() = default;

  /// The number of elements.
  std::ptrdiff_t size() const {
    return memory_ != nullptr ? static_cast<std::ptrdiff_t>(memory_->info.bytes / sizeof(T)) : 0;
  }

  /// The first element, or null.
  T* data() { return memory_ != nullptr ? static_cast<T*>(memory_->data()) : nullptr; }
  /// The first element, or null.
  const T* data() const { return memory_ != nullptr ? static_cast<const T*>(memory_->data()) : nullptr; }

  /// An element. The index is not checked.
  T& operator[](std::ptrdiff_t i) { return data()[i]; }
  /// An element. The index is not checked.
  const T& operator[](std::ptrdiff_t i) const { return data()[i]; }

  /// The start of the range.
  T* begin() { return data(); }
  /// The start of the range.
  const T* begin() const { return data(); }
  /// The end of the range.
  T* end() { return data() + size(); }
  /// The end of the range.
  const T* end() const { return data() + size(); }

 private:
  std::shared_ptr<internal::gpu::Storage> memory_;  // graphs that use it share it
};

}  // namespace contrib
}  // namespace Eigen
