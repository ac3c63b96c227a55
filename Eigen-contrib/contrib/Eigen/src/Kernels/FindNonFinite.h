// The kernel of EIGEN_GPU_CHECK_FINITE. It is compiled once for all types and views, since every program has it.
//
// All blocks search an assignment's outputs. The first block to find something, since the last report, then searches
// the outputs and the inputs again by itself, for the earliest elements. Later assignments so stay silent.
#pragma once

#include "../Primitives/Thread/WideAccess.h"
#include "../Runtime/Profile/StatementTimer.h"
#include "Queue.h"

namespace Eigen::internal::gpu {

// An IEEE format, or none if it has no bytes.
struct FloatFormat {
  std::uint8_t bytes = 0;
  std::uint8_t exponent_bits = 0;
  std::uint8_t parts = 1;  // two for a complex number
};

// The real numbers of one tensor, seen through views.
struct FloatRange {
  const void* data;
  Index count;
  FloatFormat format;
  std::uint8_t views_begin, views_end;
};

struct FiniteCheck {
  static constexpr int kMostOutputs = 6, kMostInputs = 12, kMostViewNumbers = 64;

  // An input that the assignment overwrites is examined before it, as the output of a check that only takes note.
  enum Step : std::uint8_t { Before, After, LastAfter };

  Step step;
  bool nan_only;
  int in_flight;  // where that note is, or -1
  int output_count, input_count, first_output;
  const CheckedAssignment* on_host;
  std::uint64_t label;
  FloatRange outputs[kMostOutputs], inputs[kMostInputs];

  // From the outermost in. Each view has its length, its origin, and then an extent and a stride for each axis.
  Index views[kMostViewNumbers];
};

#if !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)

// Tests all the floats in a word at once: adding to a magnitude carries into the sign from the lowest bad one up.
struct FloatTest {
  EIGEN_GPU_DEVICE FloatTest(const FloatFormat& format, bool nan_only)
      : sign(std::uint64_t{1} << (8 * format.bytes - 1)) {
    addend = (sign >> format.exponent_bits) - (nan_only ? 1 : 0);
    signs = sign;
    EIGEN_GPU_NO_UNROLL
    for (int bits = 8 * format.bytes; bits < 64; bits *= 2) signs |= signs << bits, addend |= addend << bits;
  }

  EIGEN_GPU_DEVICE bool anyIsBad(std::uint64_t word) const { return (((word & ~signs) + addend) & signs) != 0; }

  std::uint64_t sign, signs, addend;
};

EIGEN_GPU_DEVICE std::uint64_t bitsAt(const FloatRange& range, Index offset) {
  const char* address = static_cast<const char*>(range.data) + offset * range.format.bytes;
  return range.format.bytes == 2   ? loadAligned<std::uint16_t>(address)
         : range.format.bytes == 4 ? loadAligned<std::uint32_t>(address)
                                   : loadAligned<std::uint64_t>(address);
}

EIGEN_GPU_DEVICE Index offsetOf(const FiniteCheck& check, const FloatRange& range, Index index) {
  const int log2_parts = range.format.parts - 1;
  Index element = index >> log2_parts;
  EIGEN_GPU_NO_UNROLL
  for (int view = range.views_begin; view < range.views_end; view += 1 + static_cast<int>(check.views[view])) {
    Index rest = element;
    element = check.views[view + 1];
    EIGEN_GPU_NO_UNROLL
    for (int axis = view + 2; axis < view + check.views[view]; axis += 2) {
      element += rest % check.views[axis] * check.views[axis + 1];
      rest /= check.views[axis];
    }
  }
  return (element << log2_parts) + (index & log2_parts);
}

struct BadElements {
  unsigned long long lowest_offset = ~0ULL;
  unsigned long long count = 0;
};

// One thread's share.
EIGEN_GPU_DEVICE BadElements search(const FiniteCheck& check, const FloatRange& range, bool nan_only, Index thread,
                                    Index threads) {
  const FloatTest test(range.format, nan_only);
  const bool dense = range.views_begin == range.views_end && misalignment(range.data, kWideBytes) == 0;
  const int packet = dense ? kWideBytes / range.format.bytes : 1;
  BadElements bad;
  EIGEN_GPU_NO_UNROLL
  for (Index first = thread * packet; first < range.count; first += threads * packet) {
    if (dense && first + packet <= range.count) {
      const auto words =
          loadAligned<Pack<std::uint64_t, 2>>(static_cast<const char*>(range.data) + first * range.format.bytes);
      if (!test.anyIsBad(words[0]) && !test.anyIsBad(words[1])) continue;
    }
    EIGEN_GPU_NO_UNROLL
    for (Index index = first; index < smaller(first + packet, range.count); ++index) {
      const Index offset = offsetOf(check, range, index);
      if (!test.anyIsBad(bitsAt(range, offset))) continue;
      bad = {smaller(bad.lowest_offset, static_cast<unsigned long long>(offset)), bad.count + 1};
    }
  }
  return bad;
}

EIGEN_GPU_DEVICE float valueAt(const FloatRange& range, unsigned long long offset) {
  const FloatTest is_nan(range.format, true);
  const std::uint64_t bits = bitsAt(range, static_cast<Index>(offset));
  return copyBits<float>(is_nan.anyIsBad(bits) ? 0x7fc00000U : (bits & is_nan.sign) != 0 ? 0xff800000U : 0x7f800000U);
}

// Every thread of one block calls this. It goes through the outputs until one is bad, and then through the inputs, for
// a NaN first.
EIGEN_GPU_DEVICE void reportNonFinite(const FiniteCheck& check, bool overwritten_was_bad) {
  BadElements& shared = blockShared<BadElements>();
  BadElements in_output, in_input;
  int output = 0, input = overwritten_was_bad ? kOverwrittenInputWasNot : kInputsWereFinite;
  EIGEN_GPU_NO_UNROLL
  for (int turn = 0; turn < check.output_count + 2 * check.input_count && input < 0; ++turn) {
    const int among_inputs = turn - check.output_count;
    if (among_inputs < 0 && in_output.count > 0) continue;
    const int number = among_inputs < 0 ? turn : among_inputs % check.input_count;
    if (threadIdx.x == 0) shared = BadElements();
    __syncthreads();
    const BadElements own =
        search(check, among_inputs < 0 ? check.outputs[number] : check.inputs[number],
               among_inputs < 0 ? check.nan_only : among_inputs < check.input_count, threadIdx.x, kBlockThreads);
    if (own.count > 0) atomicMin(&shared.lowest_offset, own.lowest_offset), atomicAdd(&shared.count, own.count);
    __syncthreads();
    if (among_inputs < 0) {
      in_output = shared, output = number;
    } else if (shared.count > 0) {
      in_input = shared, input = number;
    }
    __syncthreads();
  }
  if (threadIdx.x != 0) return;
  // Another stream may have changed the output meanwhile.
  const unsigned long long offset = in_output.count > 0 ? in_output.lowest_offset : 0;
  assertHolds("", "", "", 0, false, AssertOrigin{check.on_host, AssertedScalar::Assignment}, check.label,
              check.first_output + output, offset, valueAt(check.outputs[output], offset), in_output.count, input,
              in_input.lowest_offset, input >= 0 ? valueAt(check.inputs[input], in_input.lowest_offset) : 0.f);
}

template <typename Check>
__global__ void __launch_bounds__(kBlockThreads)
    findNonFinite(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Check check) {
  admitLaterWork();
  awaitEarlierWork();
  bool found = false;
  EIGEN_GPU_NO_UNROLL
  for (int i = 0; i < check.output_count; ++i) {
    found |= search(check, check.outputs[i], check.nan_only, Index{blockIdx.x} * kBlockThreads + threadIdx.x,
                    Index{gridDim.x} * kBlockThreads)
                 .count > 0;
  }
  found = __syncthreads_or(found) != 0;
  bool noted = false, first = false;
  if (threadIdx.x == 0 && check.in_flight >= 0) {
    unsigned* note = &assert_sink.counters->overwrites_non_finite[check.in_flight];
    if (check.step == Check::Before && found) *note = 1;
    noted = check.step != Check::Before && *static_cast<volatile unsigned*>(note) != 0;
    if (noted && check.step == Check::LastAfter && atomicAdd(note, 1U) == gridDim.x) *note = 0;  // all have read it
  }
  if (!found || check.step == Check::Before) return;
  if (threadIdx.x == 0) {
    first = atomicCAS(&assert_sink.counters->failures[dynamicSharedBytes() % kAssertSlots], 0ULL, 1ULL) == 0;
  }
  if (__syncthreads_or(first) != 0) reportNonFinite(check, noted);
}

#endif

// Only its use compiles the kernel.
template <typename Check>
void queueFiniteCheck([[maybe_unused]] Queue& queue, [[maybe_unused]] const Check& check) {
#if !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
  Index bytes = 1;
  for (int i = 0; i < check.output_count; ++i)
    bytes = larger(bytes, check.outputs[i].count * check.outputs[i].format.bytes);
  const Index blocks =
      smaller(divideUp(bytes, kBlockThreads * kWideBytes), Index{kResidentBlocks} * queue.limits().multiprocessors);
  const ScopedValue harmless(threadStatements().current.risk, Risk::None);
  EIGEN_GPU_LAUNCH(queue, findNonFinite, {blocks, kBlockThreads}, DependentLaunch(), check);
#endif
}

}  // namespace Eigen::internal::gpu
