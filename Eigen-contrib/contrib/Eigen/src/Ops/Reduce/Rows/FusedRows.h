// One kernel for an expression and the reductions of rows inside it. A block copies its rows to shared memory, makes a
// pass over them for each reduction and one for the results, and copies those out.
#pragma once

#include "../../../Expr/Prefetch.h"
#include "../../../Kernels/Queue.h"
#include "../../../Kernels/Tile/Staging.h"
#include "RegisterRows.h"

namespace Eigen::internal::gpu {

// Results of the same type take the place of the first held input.
template <typename Sources, typename T>
constexpr bool kOverwritesInput = std::is_same_v<typename Sources::Source::Scalar, T>;

// Whether it reads only its tile, in narrow types.
template <bool PerRow, typename Input>
constexpr bool kIsLight = !PerRow && Input::kStreams == 0 && Input::kWidest <= 4 &&
                          kLargestAccumulatorOf<typename RowParts<Input, !PerRow>::Reductions> <= 8;

template <bool PerRow, typename Input>
constexpr int fusedResidency() {
  return residencyBound(
      kIsLight<PerRow, Input> ? RowPolicy::kResidentLightFusedBlocks : RowPolicy::kResidentFusedBlocks,
      RowPolicy::kFusedThreads);
}

// With `PerRow` the expression has one element for each row, and otherwise whole rows.
template <int N, bool PerRow, typename Input, typename Sources, typename T>
__global__ void __launch_bounds__(RowPolicy::kFusedThreads, (fusedResidency<PerRow, Input>()))
    fusedRows(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Sources sources,
              T* results, EIGEN_GPU_IN_PLACE RowPlan plan) {
  using Reductions = typename RowParts<Input, !PerRow>::Reductions;
  constexpr int kAtOnce =
      kIsLight<PerRow, Input> ? RowPolicy::kLightFusedElementsAtOnce : RowPolicy::kFusedElementsAtOnce;
  if (plan.log2_cluster > 0) openInbox();
  int cluster_turn = 0;
  auto* arrays = static_cast<typename Sources::Source::Scalar*>(dynamicShared());
  auto* outputs = reinterpret_cast<T*>(arrays + (kOverwritesInput<Sources, T> ? 0 : sources.count * plan.places));
  for (Index number = blockIdx.x; number < plan.tiles; number += gridDim.x) {
    RowTile tile(plan, number);
    tile.cluster_turn = cluster_turn;
    const Window& window = tile.window;
    awaitEarlierWork();
    admitLaterWork();
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < sources.count && window.lines > 0; ++i) {
      stageTile<RowPolicy::kFusedThreads, N>(arrays + i * plan.places, sources[i], plan.layout, window);
      if (plan.prefetch_ahead > 0 && threadIdx.x == 0) {
        prefetch(sources[i], tile.ahead, plan.prefetch_share);
      }
    }
    if (plan.log2_cluster > 0 && number == blockIdx.x) awaitOpenInboxes();
    awaitCopiesToShared();

    forEachRow<RowPolicy::kFusedThreads, N, larger(kLargestAccumulatorOf<Reductions>, Input::kWidest), kAtOnce>(
        plan, tile, [&](auto share) {
          FusedRow<decltype(share), Reductions> row{share};
          const auto values = forRow(input, row);
          if constexpr (PerRow) {
            if (!row.finishes(0)) return;
            const auto own = row.valuesOf(values);
            forEachConstant<decltype(own)::kSize>([&](int u) { results[row.indices[u]] = own[u]; });
          } else {
            row.write(values, outputs);
          }
        });
    cluster_turn = tile.cluster_turn;
    __syncthreads();

    if constexpr (!PerRow) {
      if (window.lines > 0)
        unstageTile<RowPolicy::kFusedThreads, N>(outputs, DenseStore<T>{results}, plan.layout, window);
      __syncthreads();
    }
  }
}

// There is no plan where the rows do not fit. The answers about `kernel` hold only for a launch through that pointer.
EIGEN_GPU_SHARED inline std::optional<RowPlan> planFusedRows(const Queue& queue, void (*kernel)(),
                                                             const RowShape& shape, RowTraits traits) {
  traits.large_tile_bytes = largeTileBytes(queue.limits());
  std::optional<RowPlan> plan = planRowTiles(shape, traits, queue.limits());
  if (plan && plan->log2_cluster > 0) {
    traits.most_blocks =
        queue.widestCluster(kernel, RowPolicy::kFusedThreads, RowPolicy::kLargestTileBytes + kUsualPadding);
    if (1 << plan->log2_cluster > traits.most_blocks) plan = planRowTiles(shape, traits, queue.limits());
  }
  const bool refused = plan && plan->isLarge() &&
                       !queue.allowsLargeBlocks(kernel, RowPolicy::kFusedThreads,
                                                traits.large_tile_bytes + int{kUsualPadding}, 1 << plan->log2_cluster);
  return refused ? std::nullopt : plan;
}

// Such as a scale for each channel, which a tile looks up for each packet.
template <typename Loader>
constexpr bool kReadsViewsOfRows = kCountIn<IsView, IsMap, Loader> != 0;

inline bool passesAreQuicker(const RowPlan& plan, Index place_bytes, bool reads_views, bool one_light_pass,
                             const DeviceLimits& limits) {
  return plan.log2_cluster > 0 && plan.shape.stride == 1 &&
         liesInCache(limits, plan.shape.rows * plan.shape.length * place_bytes) &&
         (reads_views || (one_light_pass &&
                          (plan.isLarge() || plan.tiles * RowPolicy::kDevicePartsForPasses <= limits.multiprocessors)));
}

// Returns false, having queued nothing, where the rows do not fit. `in_place` says that an input may be the output, and
// `one_light_pass` that a single light reduction in global memory could serve instead.
template <bool PerRow, typename Loader, typename T>
bool tryFusedRows(Queue& queue, const Loader& loader, T* results, const RowShape& shape, bool in_place,
                  bool one_light_pass) {
  using WholeRows = std::conditional_t<PerRow, RowBroadcastLoader<Loader>, Loader>;
  if constexpr (kHasAffineRows<WholeRows, true> && Loader::kWidest <= sizeof(double)) {
    if (tryRegisterRows<PerRow>(queue, WholeRows{loader}, results, shape)) return true;
  }
  using Parts = RowParts<Loader, !PerRow>;
  HoldingState<Parts> state;
  using Input = decltype(holding<!PerRow>(loader, state));
  holding<!PerRow>(loader, state);  // counts the arrays
  using Sources = decltype(state.sources);
  constexpr int kN = packetLengthFor(larger(Input::kWidest, PerRow ? 1 : sizeof(T)));
  using Source = typename Sources::Source;
  auto* const fusedRows = gpu::fusedRows<kN, PerRow, Input, Sources, T>;

  const bool apart = !PerRow && (!kOverwritesInput<Sources, T> || state.sources.count == 0);
  const std::size_t held_bytes = state.sources.count * sizeof(typename Source::Scalar);
  const RowTraits traits{kN,
                         larger(static_cast<int>(held_bytes + (apart ? sizeof(T) : 0)), 1),
                         kWideClusterBlocks,
                         RowPolicy::kLog2FusedThreads,
                         true,
                         !PerRow && !in_place,
                         kFusedPasses,
                         static_cast<int>(kLargestAccumulatorOf<typename Parts::Reductions>),
                         0,
                         shape.stride == 1 ? RowPolicy::kFusedTilesOfShortRows : 1};
  const auto plan = planFusedRows(queue, reinterpret_cast<void (*)()>(fusedRows), shape, traits);
  if (!plan ||
      passesAreQuicker(*plan, traits.place_bytes, !PerRow && kReadsViewsOfRows<Loader>, one_light_pass, queue.limits()))
    return false;

  state = {};
  state.sources.places = plan->places;
  const Input input = holding<!PerRow>(loader, state);
  const DependentLaunch start{1U << plan->log2_cluster};
  const unsigned blocks = queue.blocksFor(plan->tiles) / start.cluster_blocks * start.cluster_blocks;
  logRowPlan(queue, "fused reductions of rows in shared memory", *plan);
  EIGEN_GPU_LAUNCH(queue, fusedRows, {blocks, RowPolicy::kFusedThreads, plan->sharedBytes()}, start, input,
                   state.sources, results, *plan);
  return true;
}

}  // namespace Eigen::internal::gpu
