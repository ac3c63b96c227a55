// Page-locked host memory, which a card can copy to and from while the host goes on.
#pragma once

#include "Handle.h"

namespace Eigen {
namespace internal::gpu {

inline bool freePinned(void* memory) { return static_cast<bool>(EIGEN_GPU_TRY(gpuFreeHost(memory))); }

}  // namespace internal::gpu

namespace contrib {

template <typename T>
class PinnedBuffer {
  static_assert(std::is_trivially_destructible_v<T>, "A PinnedBuffer neither constructs nor destroys its elements.");

 public:
  PinnedBuffer() = default;

  // `size` elements, not initialised. It is empty after a failure, which has been reported.
  explicit PinnedBuffer(std::ptrdiff_t size) {
    using namespace internal::gpu;
    if (size < 0 || size > PTRDIFF_MAX / static_cast<std::ptrdiff_t>(sizeof(T))) {
      reportViolation("a PinnedBuffer has the size " + std::to_string(size) + ", which is negative or too large");
      return;
    }
    void* memory = nullptr;
    if (size == 0 || !EIGEN_GPU_TRY(gpuMallocHost(&memory, static_cast<std::size_t>(size) * sizeof(T)))) return;
    memory_.reset(memory);
    size_ = size;
  }

  std::ptrdiff_t size() const { return memory_ != nullptr ? size_ : 0; }

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }

  T& operator[](std::ptrdiff_t i) { return data()[i]; }
  const T& operator[](std::ptrdiff_t i) const { return data()[i]; }

  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }

 private:
  internal::gpu::Handle<void*, internal::gpu::freePinned> memory_;
  std::ptrdiff_t size_ = 0;
};

}  // namespace contrib
}  // namespace Eigen
