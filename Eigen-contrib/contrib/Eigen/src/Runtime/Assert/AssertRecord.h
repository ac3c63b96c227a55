// What a failed assertion writes, and where. Both the device and the host read these structs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../Config.h"

namespace Eigen::internal::gpu {

// A kernel has no parameter for its launch's identity, but can read how much dynamic shared memory it was given. So the
// launcher pads that size, and the remainder modulo kAssertSlots names the slot that a failure is written to.
constexpr unsigned kAssertSlots = 1 << 16;
constexpr unsigned kUsualPadding = 1024;  // exceeded only beside hundreds of other devices
constexpr unsigned kRecordsPerSlot = 3;
constexpr unsigned kAssertRecords = 4096;
constexpr int kMaxAssertedScalars = 12;

struct AssertedScalar {
  enum Kind : std::uint8_t { Bool, Signed, Unsigned, Float, Double, Pointer, Opaque, Call, Assignment };
  union {
    std::uint64_t integer;
    double real;
  };
  Kind kind;
  std::uint8_t argument;  // a complex number or an array gives several scalars for one argument
};

// As the first value of an assertion of ours, the host's record of what it is made for: the Place of a call such as
// gather(), or a CheckedAssignment.
struct AssertOrigin {
  const void* on_host;
  AssertedScalar::Kind kind;
};

struct AssertedValues {
  int arguments;
  int count;  // may exceed the scalars that are kept
  AssertedScalar scalars[kMaxAssertedScalars];
};

struct AssertPlace {
  const char* text;  // the condition and then the values, as written
  const char* file;
  const char* function;
  int line;
};

// An index or an extent. HIP's built-in variables convert to no plain struct of its own.
struct Triple {
  operator dim3() const { return {x, y, z}; }
  unsigned x, y, z;
};

struct AssertRecord {
  volatile unsigned ready;
  unsigned slot;
  int line;
  unsigned long long order;  // among all records of the context
  Triple block_index;
  Triple thread_index;
  Triple grid;
  Triple block;
  AssertedValues values;
  char text[240];
  char file[128];
  char function[64];
};

enum class SlotState : std::uint8_t { Clear, Recorded, Unrecorded };

// The totals of one statement, for EIGEN_GPU_PROFILE.
struct ProfileRow {
  unsigned long long calls, kernels, temporary_bytes;
  unsigned long long first_nanoseconds, later_nanoseconds;
  unsigned long long least_picoseconds;  // that its bytes would take at the memory's rate
};

constexpr unsigned kProfileRows = 4096;
constexpr unsigned kStatementsInFlight = 1024;  // of those that are timed, or checked for NaN

// In mapped host memory, so that the host sees "nothing failed" without a call.
struct AssertMailbox {
  volatile unsigned any_failure;
  volatile SlotState slots[kAssertSlots];
  AssertRecord records[kAssertRecords];
  ProfileRow profile[kProfileRows];
};

// In device memory, where a million threads can count quickly.
struct AssertCounters {
  unsigned long long failures[kAssertSlots];
  unsigned long long records;
  unsigned long long start_ticks[kStatementsInFlight];
  unsigned overwrites_non_finite[kStatementsInFlight];
};

struct AssertSink {
  AssertMailbox* mailbox;
  AssertCounters* counters;
  bool silenced;
};

template <typename T, typename = void>
struct HasImaginaryPart : std::false_type {};
template <typename T>
struct HasImaginaryPart<T, std::void_t<decltype(std::declval<const T&>().imag())>> : std::true_type {};

template <typename T, typename = void>
struct IsSequence : std::false_type {};
template <typename T>
struct IsSequence<T, std::void_t<decltype(std::declval<const T&>().size(), std::declval<const T&>()[0])>>
    : std::true_type {};

template <typename T>
EIGEN_GPU_HOST_DEVICE AssertedScalar describeScalar(const T& value) {
  AssertedScalar scalar{};
  if constexpr (std::is_same_v<T, AssertOrigin>) {
    scalar.kind = value.kind;
    scalar.integer = reinterpret_cast<std::uintptr_t>(value.on_host);
  } else if constexpr (std::is_enum_v<T>) {
    scalar = describeScalar(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_integral_v<T>) {
    scalar.kind = std::is_same_v<std::remove_cv_t<T>, bool> ? AssertedScalar::Bool
                  : std::is_signed_v<T>                     ? AssertedScalar::Signed
                                                            : AssertedScalar::Unsigned;
    scalar.integer = static_cast<std::uint64_t>(+value);
  } else if constexpr (std::is_convertible_v<const T&, const volatile void*>) {
    scalar.kind = AssertedScalar::Pointer;
    scalar.integer = reinterpret_cast<std::uintptr_t>(static_cast<const volatile void*>(value));
  } else if constexpr (std::is_same_v<std::remove_cv_t<T>, double>) {
    scalar.kind = AssertedScalar::Double;
    scalar.real = value;
  } else if constexpr (std::is_constructible_v<float, const T&>) {
    scalar.kind = AssertedScalar::Float;
    scalar.real = static_cast<double>(static_cast<float>(value));
  } else {
    scalar.kind = AssertedScalar::Opaque;
  }
  return scalar;
}

template <typename T>
EIGEN_GPU_HOST_DEVICE void appendValue(AssertedValues& values, const T& value) {
  if constexpr (IsSequence<T>::value) {
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < static_cast<int>(value.size()); ++i) appendValue(values, value[i]);
  } else if constexpr (HasImaginaryPart<T>::value) {
    appendValue(values, value.real());
    appendValue(values, value.imag());
  } else {
    if (values.count < kMaxAssertedScalars) {
      values.scalars[values.count] = describeScalar(value);
      values.scalars[values.count].argument = static_cast<std::uint8_t>(values.arguments);
    }
    ++values.count;
  }
}

// A text that is too long keeps its end where `keep_end`, as suits a path, and otherwise its start.
template <std::size_t Capacity>
EIGEN_GPU_HOST_DEVICE void copyText(char (&to)[Capacity], const char* from, bool keep_end) {
  std::size_t length = 0;
  EIGEN_GPU_NO_UNROLL
  while (from[length] != '\0') ++length;
  if (length >= Capacity) {
    if (keep_end) from += length - (Capacity - 1);
    length = Capacity - 1;
  }
  EIGEN_GPU_NO_UNROLL
  for (std::size_t i = 0; i < length; ++i) to[i] = from[i];
  to[length] = '\0';
}

EIGEN_GPU_HOST_DEVICE void describeAssertion(AssertRecord& record, const AssertPlace& place,
                                             const AssertedValues& values) {
  record.line = place.line;
  record.values.arguments = values.arguments;
  record.values.count = values.count;
  EIGEN_GPU_NO_UNROLL
  for (int i = 0; i < values.count && i < kMaxAssertedScalars; ++i) record.values.scalars[i] = values.scalars[i];
  copyText(record.text, place.text, false);
  copyText(record.file, place.file, true);
  copyText(record.function, place.function, false);
}

}  // namespace Eigen::internal::gpu
