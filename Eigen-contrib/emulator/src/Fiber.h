// A stack on which emulated threads run, and the switch to and from it.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

namespace Eigen::internal::emulator {

// Uses Boost's bare contexts: boost::context::fiber unwinds a stack that it drops, and a faulted kernel's stack holds
// a signal frame that cannot be unwound.
class Fiber {
 public:
  // `body` must never return.
  explicit Fiber(void (*body)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Runs the fiber until it calls suspend().
  void resume();
  void suspend();

 private:
  static void start(boost::context::detail::transfer_t from);
  void arrive(void* fake_stack, boost::context::detail::transfer_t from);

  void (*body_)();
  boost::context::stack_context stack_;
  boost::context::detail::fcontext_t self_;
  boost::context::detail::fcontext_t caller_ = nullptr;
  const void* caller_bottom_ = nullptr;
  std::size_t caller_bytes_ = 0;
};

}  // namespace Eigen::internal::emulator
