// Which statement of the user's program this thread is working for. The compiler supplies its place as a default
// argument, so that needs no debug information.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "../Config.h"

namespace Eigen::internal::gpu {

// The place of a call. Take it as `Caller caller = Caller()`.
struct Caller {
  explicit constexpr Caller(const char* its_file = __builtin_FILE(), int its_line = __builtin_LINE(),
                            const char* its_function = __builtin_FUNCTION())
      : file(its_file), line(its_line), function(its_function) {}

  const char* file;  // null if it is not known
  int line;
  const char* function;
};

// An argument with the place of its call, for functions that cannot end in a default argument.
template <typename T>
struct Placed {
  template <typename From, typename = std::enable_if_t<std::is_convertible_v<const From&, T>>>
  Placed(const From& from, Caller place = Caller()) : value(static_cast<T>(from)), caller(place) {}

  T value;
  Caller caller;
};

// A Caller that outlives the shared library that it is in.
struct Place {
  std::string file;
  int line = 0;
  std::string function;
};

// Ours, Eigen's or the standard library's.
EIGEN_GPU_SHARED inline bool isLibraryFile(const char* file) {
  return std::strstr(file, "Eigen/src/") != nullptr || std::strstr(file, "Eigen/CXX11/src/") != nullptr ||
         std::strstr(file, "/c++/") != nullptr;
}

// The names of the open GpuScopes, joined.
struct ScopeLabel {
  explicit ScopeLabel(std::string names) : text(std::move(names)), hash(std::hash<std::string>()(text) | 1) {}

  std::string text;
  std::size_t hash;  // zero stands for no label
};

struct OpenScope {
  std::shared_ptr<const ScopeLabel> label;
  OpenScope* outer;
};

// What a statement's kernels can do wrong, given that its pointers and shapes have been checked.
enum class Risk {
  None,
  Asserts,  // they check their data
  Faults    // they run the user's code, which may also assert
};

struct ThreadStatement {
  Caller caller{nullptr, 0, nullptr};
  const Place* place = nullptr;  // of the caller, once a launch has needed it
  Risk risk = Risk::None;
};

struct ThreadStatements {
  ThreadStatement current;
  OpenScope* scope = nullptr;
};

EIGEN_GPU_ONE_PER_PROCESS ThreadStatements& threadStatements() {
  thread_local ThreadStatements statements;
  return statements;
}

// What a launch keeps, for a report that comes later.
struct Statement {
  std::size_t scopeHash() const { return scope != nullptr ? scope->hash : 0; }

  const Place* place = nullptr;
  std::shared_ptr<const ScopeLabel> scope;
};

inline std::shared_ptr<const ScopeLabel> currentScope() {
  const OpenScope* open = threadStatements().scope;
  return open != nullptr ? open->label : nullptr;
}

// Work within its lifetime is that of `caller`, unless that is the library at work for an outer one. A caller without a
// file ends the outer one's claim.
class InStatement {
 public:
  EIGEN_GPU_SHARED explicit InStatement(const Caller& caller) : outer_(threadStatements().current) {
    if (outer_.caller.file == nullptr || caller.file == nullptr || !isLibraryFile(caller.file)) {
      threadStatements().current = {caller};
    }
  }
  InStatement(const InStatement&) = delete;
  InStatement& operator=(const InStatement&) = delete;
  EIGEN_GPU_SHARED ~InStatement() { threadStatements().current = outer_; }

 private:
  ThreadStatement outer_;
};

// The parameter of an assignment operator, which can have no default argument: the conversion to this has one.
// `Action::apply(left, right)` does the work.
template <typename Action, typename Left>
class RightSide {
 public:
  template <typename Right, typename = decltype(Action::apply(std::declval<Left&>(), std::declval<const Right&>()))>
  RightSide(const Right& right, Caller caller = Caller()) : right_(&right), apply_(&applyAs<Right>), caller_(caller) {}

  Left& applyTo(Left& left) const {
    const InStatement statement(caller_);
    apply_(left, right_);
    return left;
  }

 private:
  template <typename Right>
  static void applyAs(Left& left, const void* right) {
    Action::apply(left, *static_cast<const Right*>(right));
  }

  const void* right_;
  void (*apply_)(Left&, const void*);
  Caller caller_;
};

}  // namespace Eigen::internal::gpu
