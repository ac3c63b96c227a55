// The record of a failure, and the handler that receives it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "../Vendor/GpuTypes.h"
#include "Statement.h"

namespace Eigen {

/// What went wrong.
/// @ingroup errors
enum class GpuErrorKind {
  None,         ///< nothing failed
  RuntimeCall,  ///< a call of the runtime failed
  LibraryCall,  ///< a call of the vendor's library for BLAS, convolution, FFT or collectives failed
  Launch,       ///< the runtime refused a kernel
  Earlier,      ///< other code left an error behind
  ContextLost,  ///< a fault has made the GPU unusable for this process
  Contract,     ///< an assignment's shapes, axes or pointers are wrong
  Assertion     ///< an EIGEN_GPU_ASSERT failed
};

/// One of the values that follow the condition of a failed assertion.
/// @ingroup errors
struct GpuAssertedValue {
  std::string name;   ///< as written in the assertion
  std::string value;  ///< as text
};

namespace internal::gpu {

// Nothing if there is no content.
EIGEN_GPU_COLD inline std::string labelledLine(const char* label, const std::string& content) {
  constexpr std::size_t kLabelWidth = 10;
  std::string padded = label;
  padded.resize(kLabelWidth, ' ');
  return content.empty() ? content : "\n  " + padded + content;
}

struct ErrorDetails {
  gpuError_t code = gpuSuccess;
  GpuErrorKind kind = GpuErrorKind::None;
  int library_status = 0;
  std::string summary;
  Place user;
  std::string user_addresses;  // in place of its file
  std::string scope;
  std::string call;
  std::string file;
  int line = 0;
  std::string function;
  std::string kernel;
  std::string launch_file;
  int launch_line = 0;
  dim3 grid{0, 0, 0};
  dim3 block{0, 0, 0};
  std::size_t shared_bytes = 0;
  std::string condition;
  std::vector<GpuAssertedValue> values;
  dim3 block_index{0, 0, 0};
  dim3 thread_index{0, 0, 0};
  std::uint64_t failures = 1;
  std::string notes;  // further lines of the message

  EIGEN_GPU_COLD void note(const char* label, const std::string& content) { notes += labelledLine(label, content); }

  EIGEN_GPU_COLD void blame(const Statement& statement) {
    if (statement.place != nullptr) user = *statement.place;
    scope = statement.scope != nullptr ? statement.scope->text : "";
  }
};

EIGEN_GPU_COLD inline std::string toString(dim3 v) {
  return "(" + std::to_string(v.x) + ", " + std::to_string(v.y) + ", " + std::to_string(v.z) + ")";
}

EIGEN_GPU_COLD inline std::string toString(const std::vector<GpuAssertedValue>& values) {
  std::string text;
  for (const GpuAssertedValue& value : values) text += (text.empty() ? "" : ", ") + value.name + " = " + value.value;
  return text;
}

EIGEN_GPU_COLD inline std::string placeOf(const std::string& file, int line) {
  return file + ":" + std::to_string(line);
}

EIGEN_GPU_COLD inline std::string toString(const Place& place) {
  if (place.file.empty()) return place.function;
  return placeOf(place.file, place.line) + (place.function.empty() ? "" : ", in " + place.function);
}

EIGEN_GPU_COLD inline std::string toString(const Statement& statement) {
  return (statement.place != nullptr ? toString(*statement.place) : "an unknown statement") +
         (statement.scope != nullptr ? " [" + statement.scope->text + "]" : "");
}

EIGEN_GPU_COLD inline std::string kernelLine(const ErrorDetails& d) {
  if (d.kernel.empty()) return "";
  if (d.kind != GpuErrorKind::Assertion) {
    return d.kernel + ", grid " + toString(d.grid) + ", block " + toString(d.block) + ", " +
           std::to_string(d.shared_bytes) + " shared bytes";
  }
  std::string text = d.kernel + ", block " + toString(d.block_index) + ", thread " + toString(d.thread_index);
  if (d.failures > 1) text += "; " + std::to_string(d.failures - 1) + " more failed";
  return text;
}

EIGEN_GPU_COLD inline std::string formatMessage(const ErrorDetails& d) {
  if (d.kind == GpuErrorKind::None) return "no error";
  std::string text = "Eigen GPU error: " + d.summary;
  const auto add = [&](const char* label, const std::string& content) { text += labelledLine(label, content); };
  const auto isUsers = [&](const std::string& file, int line) { return file == d.user.file && line == d.user.line; };
  add("in", toString(d.user));
  add("address", d.user_addresses);
  add("scope", d.scope);
  add("values", toString(d.values));
  if (d.kind != GpuErrorKind::Contract && !d.file.empty() && !isUsers(d.file, d.line)) {
    add("at", toString(Place{d.file, d.line, d.function}));
  }
  add("kernel", kernelLine(d));
  if (!d.launch_file.empty() && !isUsers(d.launch_file, d.launch_line)) {
    add("launched", placeOf(d.launch_file, d.launch_line));
  }
  return text + d.notes;
}

}  // namespace internal::gpu

/// The record of a failure. what() is the whole report. A part that does not apply to this kind of error is empty or
/// zero.
/// @ingroup errors
class __attribute__((visibility("default"))) GpuError : public std::runtime_error {
 public:
  /// No error.
  GpuError() : GpuError(internal::gpu::ErrorDetails{}) {}
  /// For the library's own use.
  explicit GpuError(internal::gpu::ErrorDetails details)
      : std::runtime_error(internal::gpu::formatMessage(details)),
        details_(std::make_shared<const internal::gpu::ErrorDetails>(std::move(details))) {}

  /// The runtime's code, or the nearest one for a failure that the library found itself.
  gpuError_t code() const { return details_->code; }
  /// What went wrong.
  GpuErrorKind kind() const { return details_->kind; }

  /// The file of the user's statement that caused it, however much later that surfaced.
  const std::string& userFile() const { return details_->user.file; }
  /// Its line.
  int userLine() const { return details_->user.line; }
  /// The function that holds it.
  const std::string& userFunction() const { return details_->user.function; }
  /// The names of the GpuScopes around it, from the outermost in, joined by " / ".
  const std::string& scope() const { return details_->scope; }

  /// The library's own status, for a LibraryCall.
  int libraryStatus() const { return details_->library_status; }

  /// The text of the checked expression.
  const std::string& call() const { return details_->call; }
  /// The file of that expression, or of the assertion.
  const std::string& file() const { return details_->file; }
  /// Its line.
  int line() const { return details_->line; }

  /// The kernel, as its launch names it.
  const std::string& kernel() const { return details_->kernel; }
  /// The file of that launch.
  const std::string& launchFile() const { return details_->launch_file; }
  /// Its line.
  int launchLine() const { return details_->launch_line; }
  /// The launch's blocks.
  dim3 grid() const { return details_->grid; }
  /// The threads of each.
  dim3 block() const { return details_->block; }
  /// The dynamic shared memory of each.
  std::size_t sharedBytes() const { return details_->shared_bytes; }

  /// The text of the failed assertion's condition.
  const std::string& condition() const { return details_->condition; }
  /// The function that holds the assertion.
  const std::string& function() const { return details_->function; }
  /// The assertion's values, at its first failure.
  const std::vector<GpuAssertedValue>& values() const { return details_->values; }
  /// The block of that failure.
  dim3 blockIndex() const { return details_->block_index; }
  /// The thread of that failure.
  dim3 threadIndex() const { return details_->thread_index; }
  /// How many threads failed.
  std::uint64_t failures() const { return details_->failures; }

 private:
  std::shared_ptr<const internal::gpu::ErrorDetails> details_;  // copying an exception must not throw
};

/// Receives each failure. It may throw.
/// @ingroup errors
using GpuErrorHandler = std::function<void(const GpuError&)>;

namespace internal::gpu {

struct HandlerSlot {
  std::mutex mutex;
  GpuErrorHandler handler;
};

// Process-wide state is never destroyed, so that static devices can outlive everything else.
EIGEN_GPU_ONE_PER_PROCESS HandlerSlot& handlerSlot() {
  static auto* const slot = new HandlerSlot;
  return *slot;
}

EIGEN_GPU_COLD inline void callHandler(const GpuError& error) {
  GpuErrorHandler handler;
  {
    const std::lock_guard lock(handlerSlot().mutex);
    handler = handlerSlot().handler;
  }
  if (handler) return handler(error);
  std::fprintf(stderr, "%s\n", error.what());
  std::abort();
}

}  // namespace internal::gpu

/// Replaces the handler for all threads and returns the one before. Null stands for the default: print and abort.
/// @ingroup errors
inline GpuErrorHandler setGpuErrorHandler(GpuErrorHandler handler) {
  internal::gpu::HandlerSlot& slot = internal::gpu::handlerSlot();
  const std::lock_guard lock(slot.mutex);
  return std::exchange(slot.handler, std::move(handler));
}

}  // namespace Eigen
