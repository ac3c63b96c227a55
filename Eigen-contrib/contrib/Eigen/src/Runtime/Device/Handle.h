// Sole ownership of something that the runtime must be given back.
#pragma once

#include <memory>
#include <type_traits>

#include "Scopes.h"

namespace Eigen::internal::gpu {

// For destructors. A failure is reported, and `release` is tried once more.
template <typename Release>
void giveBack(const Release& release) noexcept {
  withoutThrowing([&] {
    OnFailure try_again(release);
    try_again.unless(static_cast<bool>(release()));
  });
}

template <typename Pointer, bool (*Release)(Pointer)>
struct Releaser {
  void operator()(Pointer handle) const noexcept {
    giveBack([&] { return Release(handle); });
  }
};

template <typename Pointer, bool (*Release)(Pointer)>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<Pointer, Release>>;

inline bool destroyEvent(gpuEvent_t event) { return !!EIGEN_GPU_TRY(gpuEventDestroy(event)); }
using EventHandle = Handle<gpuEvent_t, destroyEvent>;

}  // namespace Eigen::internal::gpu
