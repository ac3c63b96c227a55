#include "Fiber.h"

#include "Sanitizer.h"

namespace Eigen::internal::emulator {
namespace {

namespace context = boost::context;

// Room for unoptimised, instrumented expression templates. Only the pages that are touched cost memory.
constexpr std::size_t kStackBytes = std::size_t{512} << 10;

const void* bottomOf(const context::stack_context& stack) { return static_cast<const char*>(stack.sp) - stack.size; }

bool sanitized() { return __sanitizer_start_switch_fiber != nullptr; }

}  // namespace

Fiber::Fiber(void (*body)())
    : body_(body),
      stack_(context::protected_fixedsize_stack(kStackBytes).allocate()),
      self_(context::detail::make_fcontext(stack_.sp, stack_.size, &Fiber::start)) {}

Fiber::~Fiber() {
  allowAccess(bottomOf(stack_), stack_.size);
  context::protected_fixedsize_stack(kStackBytes).deallocate(stack_);
}

void Fiber::resume() {
  void* fake_stack = nullptr;
  if (sanitized()) __sanitizer_start_switch_fiber(&fake_stack, bottomOf(stack_), stack_.size);
  self_ = context::detail::jump_fcontext(self_, this).fctx;
  if (sanitized()) __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
  void* fake_stack = nullptr;
  if (sanitized()) __sanitizer_start_switch_fiber(&fake_stack, caller_bottom_, caller_bytes_);
  const context::detail::transfer_t from = context::detail::jump_fcontext(caller_, nullptr);
  arrive(fake_stack, from);
}

void Fiber::start(context::detail::transfer_t from) {
  auto* fiber = static_cast<Fiber*>(from.data);
  fiber->arrive(nullptr, from);
  fiber->body_();
}

void Fiber::arrive(void* fake_stack, context::detail::transfer_t from) {
  caller_ = from.fctx;
  if (sanitized()) __sanitizer_finish_switch_fiber(fake_stack, &caller_bottom_, &caller_bytes_);
}

}  // namespace Eigen::internal::emulator
