// Finds the user's statement on the stack, for a call that cannot take a Caller: a destructor, or a function whose
// signature is Eigen's. With EIGEN_GPU_LIBBACKTRACE, libbacktrace reads the debug information and the symbols.
#pragma once

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "Statement.h"

#if defined(EIGEN_GPU_LIBBACKTRACE)
#include <backtrace.h>
#endif

namespace Eigen::internal::gpu {

struct StackFrame {
  bool in_library = false;
  Place place;  // as much of it as is known

  // The outermost namespace follows the qualifiers of a mangled name, and S stands for std.
  EIGEN_GPU_COLD void name(const char* symbol) {
    if (symbol == nullptr) return;
    const std::string_view scope = symbol + std::strspn(symbol, "_ZNKRO");
    char* readable = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    in_library =
        readable != nullptr && (scope[0] == 'S' || scope.rfind("5Eigen", 0) == 0 || scope.rfind("9__gnu_cxx", 0) == 0);
    place.function = readable != nullptr ? readable : symbol;
    std::free(readable);
  }
};

// Of the functions that were inlined at this address, the innermost that is the user's.
EIGEN_GPU_COLD inline StackFrame frameAt([[maybe_unused]] std::uintptr_t address, const char* exported_symbol) {
  StackFrame frame;
  frame.name(exported_symbol);
#if defined(EIGEN_GPU_LIBBACKTRACE)
  const auto nothing_known = [](void*, const char*, int) {};
  const auto onSymbol = [](void* found, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
    static_cast<StackFrame*>(found)->name(symbol);
  };
  const auto onLine = [](void* data, std::uintptr_t, const char* file, int line, const char* function) {
    if (file == nullptr) return 0;
    StackFrame& found = *static_cast<StackFrame*>(data);
    found.name(function);
    found.in_library = isLibraryFile(file);
    found.place.file = file, found.place.line = line;
    return found.in_library ? 0 : 1;
  };
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, nothing_known, nullptr);
  backtrace_syminfo(state, address, onSymbol, nothing_known, &frame);
  backtrace_pcinfo(state, address, onLine, nothing_known, &frame);
#endif
  return frame;
}

struct UsersFrame {
  Place place;
  std::string addresses;  // where the place has no file: each module, with offsets that addr2line takes
};

// A frame without a name may be ours, so the search goes on, and lists it.
EIGEN_GPU_COLD inline UsersFrame findUsersFrame() {
  void* returns[32];
  void** const end = returns + backtrace(returns, std::size(returns));
  UsersFrame found;
  const void* listed_module = nullptr;
  for (void** next = std::find(returns, end, __builtin_return_address(0)); next != end; ++next) {
    const char* call = static_cast<const char*>(*next) - 1;
    Dl_info module{};
    void* mapping = nullptr;
    if (dladdr1(call, &module, &mapping, RTLD_DL_LINKMAP) == 0) continue;
    const auto address = reinterpret_cast<std::uintptr_t>(call);
    const StackFrame frame = frameAt(address, module.dli_sname);
    if (frame.in_library) continue;
    if (listed_module == nullptr) found.place = frame.place;
    if (!found.place.file.empty()) break;
    if (std::exchange(listed_module, mapping) != mapping) {
      found.addresses += (found.addresses.empty() ? "" : "; ") + std::string(module.dli_fname);
    }
    char offset[24];
    std::snprintf(offset, sizeof offset, " 0x%" PRIxPTR, address - static_cast<const link_map*>(mapping)->l_addr);
    found.addresses += offset;
    if (!frame.place.function.empty()) break;
  }
  return found;
}

}  // namespace Eigen::internal::gpu
