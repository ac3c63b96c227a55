// A reference to a callable, like C++26's std::function_ref. A function that takes one is compiled once, where a
// template would be compiled again for every lambda.
#pragma once

#include "Config.h"

namespace Eigen::internal::gpu {

template <typename Signature>
class FunctionRef;

template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  // The callable must outlive this. Its result is converted with static_cast.
  template <typename Callable>
  FunctionRef(const Callable& callable) : callable_(&callable), call_(&callAs<Callable>) {}

  Result operator()(Parameters... arguments) const { return call_(callable_, arguments...); }

 private:
  // g++ and clang give a lambda the same name but not the same layout, and a program may link the work of both. So the
  // two versions of this differ in name, and have the lambda inside them.
#if defined(__clang__)
  template <typename Callable, bool ByClang = true>
#else
  template <typename Callable, bool ByClang = false>
#endif
  __attribute__((flatten)) static Result callAs(const void* callable, Parameters... arguments) {
    return static_cast<Result>((*static_cast<const Callable*>(callable))(arguments...));
  }

  const void* callable_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace Eigen::internal::gpu
