// A thread's share of its rows: how it goes through their elements, and how a row's threads merge their results.
#pragma once

#include "../../Primitives/GroupReduce.h"
#include "../Loaders/Prefetch.h"
#include "../Reduce/Reducers.h"
#include "RowPlan.h"

namespace Eigen::internal::gpu {

// Results that are kept for a second use.
constexpr int kRememberedResults = 2;

template <int Rows>
struct RowShare {
  static constexpr int kRows = Rows;

  const RowPlan& plan;
  Index tile;
  Index index = 0;  // of the first row
  Index start = 0;
  int rows = 0;  // none for threads past the last, which still take part in barriers
  int lane = 0;
  Pack<Pack<std::uint64_t, Rows>, kRememberedResults> remembered{};

  EIGEN_GPU_DEVICE int length() const { return rows > 0 ? plan.length : 0; }
  EIGEN_GPU_DEVICE int lanes() const { return 1 << plan.log2_lanes; }
};

// Adjacent threads share a row.
struct ContiguousShare : RowShare<1> {
  EIGEN_GPU_DEVICE ContiguousShare(const RowPlan& shares, Index own_tile) : RowShare{shares, own_tile} {
    const Index thread = tile * kBlockThreads + threadOfTile();
    index = thread >> plan.log2_lanes;
    start = index * plan.length;
    rows = index < plan.rows ? 1 : 0;
    lane = static_cast<int>(thread) & (lanes() - 1);
  }

  // Calls `use(place in the row, values)` with whole runs from `head` on, and then with the single elements around
  // them.
  template <int N, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, int head, const Use& use) const {
    using Scalar = typename Input::Scalar;
    constexpr int kU = runsInFlight(kFusedRunsPerThread, Input::kStreams);
    const int end = head + (length() - head) / N * N;
    const int step = lanes() * N;
    EIGEN_GPU_NO_UNROLL
    for (int first = head + lane * N; first < end; first += kU * step) {
      const auto runs = runsWithin<kU>(start + first, step, end - first);
      const auto fetched = input.template fetch<N>(runs);
      forEachConstant<kU>([&](int u) {
        if (!isWanted(runs, u)) return;
        Pack<Scalar, N> values;
        forEachConstant<N>([&](int k) { values[k] = input.get(fetched, u, k); });
        use(first + u * step, values);
      });
    }
    if constexpr (N > 1) {
      EIGEN_GPU_NO_UNROLL
      for (int i = lane; i < head + length() - end; i += lanes()) {
        const int place = i < head ? i : end + (i - head);
        use(place, Pack<Scalar, 1>{{loadOne(input, start + place)}});
      }
    }
  }

  template <typename Input, typename T>
  EIGEN_GPU_DEVICE void write(const Input& input, T* results) const {
    constexpr int kN = runLengthFor(larger(Input::kWidest, sizeof(T)));
    T* output = results + start;
    const int head = (kN - static_cast<int>(misalignment(output, kN * sizeof(T)) / sizeof(T))) % kN;
    visit<kN>(input, smaller(head, length()), [&](int place, const auto& run) { storeRun(output + place, run); });
  }

  template <typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Partial, 1> fold(const Input& input, const Reducer& reducer) const {
    auto total = reducer.identity();
    visit<runLengthFor(Input::kWidest)>(input, 0, [&](int place, const auto& values) {
      forEachConstant<std::decay_t<decltype(values)>::kSize>([&](int k) { reducer.add(total, values[k], place + k); });
    });
    total = groupReduceForAll<kBlockThreads>(total, smaller(lanes(), kBlockThreads), reducer);
    if (lanes() > kBlockThreads)
      total = clusterReduceForAll(total, lane / kBlockThreads, lanes() / kBlockThreads, reducer);
    return {{total}};
  }

  template <typename Input>
  EIGEN_GPU_DEVICE void prefetchFrom(const Input& input) const {
    if (threadIdx.x != 0 || plan.prefetch_ahead == 0) return;
    prefetch(input, (tile + plan.prefetch_ahead) * plan.elementsPerTile(), plan.elementsPerTile());
  }
};

// A thread has N adjacent rows, so that a run holds one element of each.
template <int N>
struct StridedShare : RowShare<N> {
  EIGEN_GPU_DEVICE StridedShare(const RowPlan& plan, Index tile) : RowShare<N>{plan, tile} {
    const Index thread = tile * kBlockThreads + threadOfTile();
    const auto place =
        plan.runs_across.divide((tile >> plan.log2ClusterBlocks() << plan.log2_width) + (thread & (width() - 1)));
    const Index beside = place.remainder * N;
    this->index = place.quotient * plan.stride + beside;
    this->start = place.quotient * plan.stride * plan.length + beside;
    this->rows = this->index < plan.rows ? static_cast<int>(smaller<Index>(plan.stride - beside, N)) : 0;
    this->lane = static_cast<int>(thread >> plan.log2_width) & (this->lanes() - 1);
  }

  EIGEN_GPU_DEVICE int width() const { return 1 << this->plan.log2_width; }

  // Calls `use(place in the rows, its index in the tensor, values)`.
  template <typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, const Use& use) const {
    constexpr int kU = runsInFlight(kFusedRunsPerThread, Input::kStreams);
    const Index stride = this->plan.stride;
    const int lanes = this->lanes();
    EIGEN_GPU_NO_UNROLL
    for (int first = this->lane; first < this->length(); first += kU * lanes) {
      const int left = ((this->length() - first - 1) >> this->plan.log2_lanes) + 1;
      const StridedRuns<kU> runs{this->start + first * stride, lanes * stride, smaller(left, kU)};
      const auto fetched = input.template fetch<N>(runs);
      forEachConstant<kU>([&](int u) {
        if (!isWanted(runs, u)) return;
        Pack<typename Input::Scalar, N> values{};
        forEachConstant<N>([&](int k) {
          if (k < this->rows) values[k] = input.get(fetched, u, k);
        });
        use(first + u * lanes, runs.at(u), values);
      });
    }
  }

  template <typename Input, typename T>
  EIGEN_GPU_DEVICE void write(const Input& input, T* results) const {
    visit(input, [&](int, Index at, const Pack<T, N>& run) { storeFirstOfRun(results + at, run, this->rows); });
  }

  template <typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Partial, N> fold(const Input& input, const Reducer& reducer) const {
    auto totals = identities(reducer, std::make_integer_sequence<int, N>());
    visit(input, [&](int place, Index, const auto& values) {
      forEachConstant<N>([&](int k) {
        if (k < this->rows) reducer.add(totals[k], values[k], place);
      });
    });
    if (this->lanes() == 1) return totals;

    auto& shared = blockShared<Pack<decltype(totals), kBlockThreads>>();
    const int column = static_cast<int>(threadIdx.x) & (width() - 1);
    const int blocks = 1 << this->plan.log2ClusterBlocks();
    shared[static_cast<int>(threadIdx.x)] = totals;
    auto* partials = reinterpret_cast<typename Reducer::Partial*>(&shared);
    mergeRows<kBlockThreads>(partials, kBlockThreads >> this->plan.log2_width, width() * N, reducer);
    if (blocks > 1) mergeAcrossCluster(partials, width() * N, blocks, reducer);
    totals = shared[column];
    __syncthreads();
    return totals;
  }

  template <typename Input>
  EIGEN_GPU_DEVICE void prefetchFrom(const Input& /*input*/) const {}
};

}  // namespace Eigen::internal::gpu
