// The product of a matrix and one vector, as in decoding a token. Its time goes on reading the matrix, which starts
// while the kernel ahead still runs. A library takes longer to start, and often a second kernel.
#pragma once

#include "../Elementwise.h"
#include "MultiplyTiles.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct VectorProductPolicy {
  static constexpr int kThreads = 512;
  static constexpr int kLoadsInFlight = 6;

  // Where adjacent outputs are adjacent in the matrix, a block takes from one sector of them to a cache line: the most
  // that leaves so many multiprocessors a block. A matrix too narrow for that must not give one more than so many
  // bytes.
  static constexpr int kLog2MostPacketsAcross = 3;
  static constexpr int kBusyPercent = 50;
  static constexpr Index kMostBytesOfLoneBlock = 128 << 10;
};

template <typename T>
using SumOfProducts = std::conditional_t<sizeof(T) < sizeof(float), float, T>;

// The matrix has whole, aligned packets along its contiguous axis. The addends may be null.
template <typename T>
struct VectorProduct {
  using Sum = SumOfProducts<T>;
  static constexpr int kN = packetLengthFor(sizeof(T));
  using Packet = HeldPacket<T, kN>;

  static EIGEN_GPU_DEVICE Packet load(const T* from) { return copyBits<Packet>(loadAligned<Words<kWideBytes>>(from)); }

  EIGEN_GPU_DEVICE Sum addendsOf(Index i) const {
    return (bias != nullptr ? static_cast<Sum>(bias[i]) : Sum(0)) +
           (residual != nullptr ? static_cast<Sum>(residual[i]) : Sum(0));
  }

  const T *matrix, *vector, *bias, *residual;
  T* results;
  Index outputs, depth, leading;
  int log2_side_by_side;  // threads along the contiguous axis
  Index tiles;
};

// For a matrix that is contiguous along the depth. A group of lanes takes an output. Without the second bound, the
// assembler would save registers by waiting for each load before it starts the next.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    multiplyRowsByVector(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE VectorProduct<T> p) {
  using Sum = SumOfProducts<T>;
  constexpr int kN = VectorProduct<T>::kN, kU = VectorProductPolicy::kLoadsInFlight;
  admitLaterWork();
  const int lanes = 1 << p.log2_side_by_side, lane = static_cast<int>(threadIdx.x) & (lanes - 1), step = lanes * kN;
  EIGEN_GPU_NO_UNROLL
  for (Index tile = blockIdx.x; tile < p.tiles; tile += gridDim.x) {
    const Index own = (tile * kBlockThreads + threadIdx.x) >> p.log2_side_by_side;
    const T* row = p.matrix + smaller(own, p.outputs - 1) * p.leading;
    const auto depth = static_cast<int>(p.depth);
    forEachConstant<kU>([&](int u) {
      if (lane * kN + u * step < depth) prefetchSector(row + lane * kN + u * step);
    });
    awaitEarlierWork();
    const bool finishes = lane == 0 && own < p.outputs;
    const Sum addends = finishes ? p.addendsOf(own) : Sum(0);
    Sum sum = 0;
    EIGEN_GPU_NO_UNROLL
    for (int first = lane * kN; first < depth; first += kU * step) {
      Pack<typename VectorProduct<T>::Packet, kU> weights{}, factors{};
      forEachConstant<kU>([&](int u) {
        if (first + u * step < depth)
          weights[u] = p.load(row + first + u * step), factors[u] = p.load(p.vector + first + u * step);
      });
      Sum batch = 0;
      forEachConstant<kU * kN>([&](int i) {
        batch += static_cast<Sum>(weights[i / kN][i % kN]) * static_cast<Sum>(factors[i / kN][i % kN]);
      });
      sum += batch;
    }
    sum = groupReduce<kBlockThreads>(sum, lanes, Reduce<Plus, Sum, Sum>());
    if (finishes) p.results[own] = narrowed<T>(sum + addends);
  }
}

// For a matrix that is contiguous along the outputs. A thread takes a packet of them, and the lanes go down the depth.
template <typename T>
__global__ void __launch_bounds__(VectorProductPolicy::kThreads)
    multiplyColumnsByVector(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE VectorProduct<T> p) {
  using Sum = SumOfProducts<T>;
  using Policy = VectorProductPolicy;
  constexpr int kN = VectorProduct<T>::kN, kU = Policy::kLoadsInFlight;
  admitLaterWork();
  auto& of_warps =
      blockShared<Pack<Pack<Sum, kN << Policy::kLog2MostPacketsAcross>, Policy::kThreads / kFewestLanes>>();
  const int thread = static_cast<int>(threadIdx.x), across = 1 << p.log2_side_by_side, own = thread & (across - 1);
  const int lane = thread >> p.log2_side_by_side, lanes = Policy::kThreads >> p.log2_side_by_side;
  EIGEN_GPU_NO_UNROLL
  for (Index tile = blockIdx.x; tile < p.tiles; tile += gridDim.x) {
    const Index first_output = tile * across * kN;
    const T* columns = p.matrix + smaller(first_output + Index{own} * kN, p.outputs - kN);
    const auto depth = static_cast<int>(p.depth);
    EIGEN_GPU_NO_UNROLL
    for (int k = lane; k < smaller(depth, 2 * kU * lanes); k += lanes) prefetchSector(columns + k * p.leading);
    awaitEarlierWork();
    const bool finishes = thread < across * kN && first_output + thread < p.outputs;
    const Sum addends = finishes ? p.addendsOf(first_output + thread) : Sum(0);
    Pack<Sum, kN> sums{};
    EIGEN_GPU_NO_UNROLL
    for (int first = lane; first < depth; first += kU * lanes) {
      Pack<typename VectorProduct<T>::Packet, kU> weights{};
      Pack<T, kU> factors;
      forEachConstant<kU>([&](int u) {
        const int k = first + u * lanes;
        factors[u] = T(0);
        if (k < depth) weights[u] = p.load(columns + k * p.leading), factors[u] = p.vector[k];
      });
      forEachConstant<kU * kN>([&](int i) {
        sums[i % kN] += static_cast<Sum>(weights[i / kN][i % kN]) * static_cast<Sum>(factors[i / kN]);
      });
    }
    sumAcrossLanes(sums, across, warpLanes());
    if (thread % warpLanes() < across)
      forEachConstant<kN>([&](int i) { of_warps[thread / warpLanes()][own * kN + i] = sums[i]; });
    __syncthreads();
    if (finishes) {
      Sum sum = 0;
      for (int warp = 0; warp < Policy::kThreads / warpLanes(); ++warp) sum += of_warps[warp][thread];
      p.results[first_output + thread] = narrowed<T>(sum + addends);
    }
    __syncthreads();
  }
}

// Returns false, having queued nothing, unless one factor is a contiguous vector and the other suits. A `bias` has an
// element for each of `a`, and the `residual` one for each result.
template <typename T>
bool tryVectorProduct(Queue& queue, const Factor<T>& a, const Factor<T>& b, const ProductBatch& batch, T* results,
                      const T* bias = nullptr, const T* residual = nullptr) {
  using Policy = VectorProductPolicy;
  constexpr int kN = VectorProduct<T>::kN;
  const Factor<T>&matrix = b.extent == 1 ? a : b, &vector = b.extent == 1 ? b : a;
  const bool by_rows = matrix.liesAlongDepth();
  const Index leading = by_rows ? matrix.stride : matrix.depth_stride,
              contiguous = by_rows ? batch.depth : matrix.extent;
  if (batch.count != 1 || vector.extent != 1 || !vector.liesAlongDepth() || (leading | contiguous) % kN != 0 ||
      (bias != nullptr && b.extent != 1) || batch.depth > kLargestNarrowIndex / 2) {
    return false;
  }
  const int threads = by_rows ? kBlockThreads : Policy::kThreads;
  int log2_side = by_rows ? smaller(ceilLog2(divideUp(contiguous / kN, Policy::kLoadsInFlight)), kLog2BlockThreads)
                          : Policy::kLog2MostPacketsAcross;
  const auto tiles = [&] { return divideUp(matrix.extent, by_rows ? threads >> log2_side : kN << log2_side); };
  const auto isBusy = [&] { return 100 * tiles() >= Index{Policy::kBusyPercent} * queue.limits().multiprocessors; };
  while (!by_rows && log2_side > 1 && !isBusy()) --log2_side;
  if (!isBusy() && matrix.extent * batch.depth * Index{sizeof(T)} > tiles() * Policy::kMostBytesOfLoneBlock)
    return false;

  const Index span = ((by_rows ? matrix.extent : batch.depth) - 1) * leading + contiguous;
  const VectorProduct<T> product{
      inMemory(queue, DenseLoader<T>{matrix.data, span}, span),
      by_rows ? inMemory(queue, DenseLoader<T>{vector.data, batch.depth}, batch.depth) : vector.data,
      bias,
      residual,
      results,
      matrix.extent,
      batch.depth,
      leading,
      log2_side,
      tiles()};
  auto* const multiplyByVector = by_rows ? multiplyRowsByVector<T> : multiplyColumnsByVector<T>;
  queue.log("product of a matrix and a vector", matrix.extent, "outputs", batch.depth, "deep", product.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, multiplyByVector, {product.tiles, threads}, DependentLaunch(), product);
  return true;
}

}  // namespace Eigen::internal::gpu
