// Transposes a tensor that lies in the cache, where instructions count and alignment does not. Its two fastest axes, of
// the input and of the output, are both long, so a tile is a plain rectangle that moves by single elements.
#pragma once

#include <optional>

#include "../Queue.h"
#include "Box.h"

namespace Eigen::internal::gpu {

// Rows and columns are the input's. `between` and the matrices count the output's other axes, below and above the
// columns.
template <int Capacity>
struct MatrixPlan {
  IndexMap<Capacity> map;
  int rows, columns;
  int row_step, column_step;  // in the input, and in the output
  FastDivisor tiles_down, tiles_across, between;
  int tiles;
};

template <int Capacity>
std::optional<MatrixPlan<Capacity>> planMatrices(const IndexMap<Capacity>& map, Index size, Index element_bytes,
                                                 Index tile_rows, const DeviceLimits& limits) {
  int axis = 0;
  Index column_step = 1;
  for (; axis < map.count && map.axes[axis].stride != 1; ++axis) column_step *= map.axes[axis].extent.divisor();
  if (axis == 0 || axis == map.count || !liesInCache(limits, size * element_bytes)) return std::nullopt;
  const Index rows = map.axes[0].extent.divisor(), columns = map.axes[axis].extent.divisor();
  const Index down = divideUp(rows, tile_rows), across = divideUp(columns, kFewestLanes);
  const bool has_packets_of_bytes = element_bytes == 1 && (rows | columns) % kWideBytes == 0;
  if (100 * rows * columns < TransposePolicy::kMatrixTilePercent * down * across * tile_rows * kFewestLanes ||
      (has_packets_of_bytes && !isSmallFor(limits, size))) {
    return std::nullopt;
  }
  return MatrixPlan<Capacity>{map,
                              static_cast<int>(rows),
                              static_cast<int>(columns),
                              static_cast<int>(map.axes[0].stride),
                              static_cast<int>(column_step),
                              FastDivisor(down),
                              FastDivisor(across),
                              FastDivisor(column_step / rows),
                              static_cast<int>(size / (rows * columns) * down * across)};
}

template <int Rows, typename Input, typename Output, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, 1)
    transposeMatrices(BatchShape<1, Rows> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                      EIGEN_GPU_IN_PLACE MatrixPlan<Capacity> plan) {
  using Scalar = typename Output::Scalar;
  constexpr int kLanes = kFewestLanes, kLines = kBlockThreads / kLanes, kBytes = sizeof(Scalar);
  constexpr int kPitch = kLanes + larger(4 / kBytes, 1);  // a column is in all banks
  auto& tile = kernelShared<Pack<Pack<Scalar, kPitch>, Rows>, Input, Output, MatrixPlan<Capacity>>();
  const int row_step = plan.row_step, column_step = plan.column_step;  // or hipcc copies the plan to the stack
  EIGEN_GPU_NO_UNROLL
  for (auto number = static_cast<int>(blockIdx.x); number < plan.tiles; number += static_cast<int>(gridDim.x)) {
    const int lane = threadOfTile() & (kLanes - 1), line = threadOfTile() >> floorLog2(kLanes);
    const Quotient<int> down = plan.tiles_down.divideAs(number), across = plan.tiles_across.divideAs(down.quotient),
                        matrix = plan.between.divideAs(across.quotient);
    const int first_row = down.remainder * Rows, first_column = across.remainder * kLanes;
    const int rows = plan.rows - first_row, columns = plan.columns - first_column;
    const int to =
        (matrix.quotient * plan.columns + first_column) * column_step + matrix.remainder * plan.rows + first_row;
    const auto from = static_cast<int>(plan.map.template locateAs<int, 1>(Pack<Index, 1>{{to}}).offsets[0]);
    awaitEarlierWork(from, input, output);
    admitLaterWork();
    if (lane < columns && line < rows) {
      ScatteredPackets<Rows / kLines> packets{{}, Rows / kLines};
      forEachConstant<Rows / kLines>(
          [&](int u) { packets.positions[u] = from + lane + smaller(line + u * kLines, rows - 1) * row_step; });
      const auto fetched = input.template fetch<1>(packets);
      forEachConstant<Rows / kLines>([&](int u) {
        if (line + u * kLines < rows) tile[line + u * kLines][lane] = input.get(fetched, u, 0);
      });
    }
    __syncthreads();
    forEachConstant<Rows / kLines>([&](int u) {
      const int row = lane + u % (Rows / kLanes) * kLanes, column = line + u / (Rows / kLanes) * kLines;
      if (row < rows && column < columns)
        output.store(to + column * column_step + row, Pack<Scalar, 1>{{tile[row][column]}});
    });
    __syncthreads();
  }
}

template <int Rows, typename Input, typename Output, int Capacity>
void queueMatrices(Queue& queue, const Input& input, const Output& output, const MatrixPlan<Capacity>& plan) {
  queue.log("transpose matrices in the cache", plan.rows, "rows", plan.columns, "columns", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, transposeMatrices, {plan.tiles, kBlockThreads}, BatchShape<1, Rows>(), input, output, plan);
}

}  // namespace Eigen::internal::gpu
