// A shared pointer that can be a member of Eigen's expressions, whose constructors are compiled for the device too.
// There it only copies the address.
#pragma once

#include <memory>
#include <new>

#include "../Runtime/Config.h"

namespace Eigen::internal::gpu {

template <typename T>
class HostShared {
 public:
  explicit HostShared(std::shared_ptr<T> shared = nullptr) : address_(shared.get()) {
    new (&owner_) Owner(std::move(shared));
  }

  EIGEN_GPU_HOST_DEVICE HostShared(const HostShared& other) : address_(other.address_) {
#if !EIGEN_GPU_DEVICE_PASS
    new (&owner_) Owner(other.owner_);
#endif
  }

  HostShared& operator=(HostShared other) noexcept {
    owner_.swap(other.owner_);
    address_ = owner_.get();
    return *this;
  }

  EIGEN_GPU_HOST_DEVICE ~HostShared() {
#if !EIGEN_GPU_DEVICE_PASS
    owner_.~Owner();
#endif
  }

  EIGEN_GPU_HOST_DEVICE T* get() const { return address_; }
  EIGEN_GPU_HOST_DEVICE T* operator->() const { return address_; }

 private:
  using Owner = std::shared_ptr<T>;

  T* address_;
  union {
    Owner owner_;
  };
};

}  // namespace Eigen::internal::gpu
