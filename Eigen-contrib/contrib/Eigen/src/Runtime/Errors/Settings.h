// Finds files that were built with different checks. The library is inline functions, of which the linker keeps one
// version, so one of those files would silently get the other's.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "Precondition.h"

#define EIGEN_GPU_TEXT(...) #__VA_ARGS__
#define EIGEN_GPU_EXPANDED_TEXT(...) EIGEN_GPU_TEXT(__VA_ARGS__)

namespace Eigen::internal::gpu {

// Files share the library's functions exactly if they share this one. A library with hidden symbols has its own.
inline void linkedTogether() {}

class FileSettings;

struct AllSettings {
  std::recursive_mutex mutex;
  std::vector<const FileSettings*> files;
  std::atomic<bool> mixed{false};
};

EIGEN_GPU_ONE_PER_PROCESS AllSettings& allSettings() {
  static auto* const all = new AllSettings;
  return *all;
}

class FileSettings {
 public:
  using Report = void (*)(const std::string& cause);

  // `report` goes through that file's own check macro, and is null where that is compiled out. Compilers may expand one
  // macro differently, so it counts only up to its first parenthesis.
  EIGEN_GPU_COLD FileSettings(const char* file, const std::string& check, const char* switches, void (*unit)(),
                              Report report)
      : file_(file), unit_(unit), report_(report) {
    text_ =
        report == nullptr ? "EIGEN_GPU_NO_RUNTIME_CHECKS" : "checks by " + check.substr(0, check.find('(')) + switches;
    const std::lock_guard lock(allSettings().mutex);
    for (const FileSettings* other : allSettings().files) {
      if (clashesWith(*other)) allSettings().mixed = true;
    }
    allSettings().files.push_back(this);
  }
  FileSettings(const FileSettings&) = delete;
  FileSettings& operator=(const FileSettings&) = delete;
  ~FileSettings() {
    const std::lock_guard lock(allSettings().mutex);
    auto& files = allSettings().files;
    files.erase(std::find(files.begin(), files.end(), this));
  }

  // It stops no work.
  static void reportAnyClash() {
    if (allSettings().mixed.load(std::memory_order_relaxed)) reportClash();
  }

 private:
  EIGEN_GPU_COLD static void reportClash() {
    const std::lock_guard lock(allSettings().mutex);
    const ScopedValue uncounted(threadChecks().failures, threadChecks().failures);
    for (const FileSettings* one : allSettings().files) {
      for (const FileSettings* other : allSettings().files) {
        if (one->report_ == nullptr || !one->clashesWith(*other)) continue;
        return one->report_("files that are linked together need the same checks, but " + one->describe() + ", and " +
                            other->describe());
      }
    }
  }

  bool clashesWith(const FileSettings& other) const { return unit_ == other.unit_ && text_ != other.text_; }
  std::string describe() const { return std::string(file_) + " has " + text_; }

  const char* file_;
  std::string text_;
  void (*unit_)();
  Report report_;
};

// clang-format off
static const FileSettings file_settings(
    __BASE_FILE__, EIGEN_GPU_EXPANDED_TEXT(EIGEN_GPU_RUNTIME_CHECK(status)),
#if defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
    " with EIGEN_GPU_NO_DEVICE_ASSERTS"
#endif
#if defined(EIGEN_GPU_SYNC_LAUNCHES)
    " with EIGEN_GPU_SYNC_LAUNCHES"
#endif
    "", linkedTogether,
#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS)
    nullptr
#else
    [](const std::string& cause) { EIGEN_GPU_TRY(gpuContractViolation(cause, gpuErrorInvalidValue)); }
#endif
);
// clang-format on

}  // namespace Eigen::internal::gpu

#undef EIGEN_GPU_EXPANDED_TEXT
#undef EIGEN_GPU_TEXT
