// Moves a window of a tensor to and from a tile in shared memory. All the `Threads` of the block take part.
#pragma once

#include "../../Expr/Loader.h"
#include "../../Expr/Stores.h"
#include "../../Runtime/Vendor/AsyncCopy.h"
#include "../DeviceLimits.h"
#include "TileLayout.h"

namespace Eigen::internal::gpu {

// Evenly spaced pieces of a window. Of each, the elements from `begin` to `end` belong to it.
struct PieceChain {
  template <typename Tile, typename Tensor, typename Step>
  EIGEN_GPU_DEVICE void forEach(Tile* tile, Tensor* tensor, const Step& step) const {
    tensor += index;
    EIGEN_GPU_NO_UNROLL
    for (int at = place; at < place_end; at += place_step, tensor += index_step) step(tile + at, tensor);
  }

  int place;
  int place_step;
  int place_end;
  Index index;
  Index index_step;
  int begin;
  int end;
};

// What of each line is moved.
enum class Span {
  Packets,   // every packet that it touches
  Elements,  // its own elements
  Share      // those that are not its neighbours' to write
};

// Calls `visit(chain)` for this thread's pieces: aligned packets of N, or with a `Length` of one, single elements.
template <int Threads, int N, int Length, Span Moved, typename Visit>
EIGEN_GPU_DEVICE void forEachChain(const TileLayout& layout, const Window& window, const Visit& visit) {
  constexpr bool kExact = Moved != Span::Packets;
  const int shift = window.shift<N>();
  const LineCut& cut = Length == N ? layout.packets : layout.elements;
  const int lines = layout.flat ? 1 : window.lines;
  const int width = layout.flat ? window.lines * window.width : window.width;
  const int inner = cut.threads.divisor() * (cut.period > 0 ? smaller(cut.period, lines) : lines);
  const bool unaligned = ((shift | width | (layout.flat ? 0 : layout.pitch)) & (Length - 1)) != 0;
  const int ends = kExact && unaligned && cut.period == 0 ? 2 * lines : 0;  // each has a chain to itself
  EIGEN_GPU_NO_UNROLL
  for (int i = threadOfTile(); i < inner + ends; i += Threads) {
    const SmallDivisor::Result at =
        kExact && i >= inner ? SmallDivisor::Result{(i - inner) >> 1, i & 1} : cut.threads.divide(i);
    const Index origin = window.start - shift + at.quotient * (layout.stride - layout.pitch);  // the index of place 0
    int first = shift + at.quotient * layout.pitch;
    int end = first + width;
    if (Moved == Span::Share && layout.overlap > 0) {
      const int lead = -static_cast<int>((origin + first) & (layout.overlap - 1)) & (layout.overlap - 1);
      first += window.has_left ? lead : 0;
      end -= window.has_right ? layout.overlap - lead : 0;
    }
    PieceChain chain;
    chain.place = (first & -Length) + at.remainder * Length;
    chain.index_step = chain.place_step = cut.threads.divisor() * Length;
    if (cut.period > 0) {
      chain.place_step = cut.period * layout.pitch;
      chain.index_step = cut.period * layout.stride;
      chain.place_end = chain.place + (lines - at.quotient) * layout.pitch;
    } else if (!kExact) {
      chain.place_end = end;
    } else if (i < inner) {
      chain.place += (first & (Length - 1)) != 0 ? Length : 0;
      chain.place_end = end & -Length;
    } else {  // unless that packet is whole, or the first is the last too
      chain.place = (at.remainder == 0 ? first : end) & -Length;
      chain.place_end = chain.place + ((at.remainder == 0) == (chain.place < first) ? 1 : 0);
    }
    chain.index = origin + chain.place;
    chain.begin = first - chain.place;
    chain.end = end - chain.place;
    if (chain.end > 0) visit(chain);
  }
}

// Through registers, a few packets at a time.
template <int N, typename Input>
EIGEN_GPU_DEVICE void computeChain(typename Input::Scalar* tile, const Input& input, const PieceChain& chain) {
  constexpr int kU = packetsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  Index index = chain.index;
  EIGEN_GPU_NO_UNROLL
  for (int place = chain.place; place < chain.place_end; place += kU * chain.place_step) {
    const StridedPackets<kU> packets{index, chain.index_step,
                                     packetsWithin<kU>(0, chain.place_step, chain.place_end - place).count};
    const auto fetched = input.template fetch<N>(packets);
    forEachConstant<kU>([&](int u) {
      if (!isWanted(packets, u)) return;
      Pack<typename Input::Scalar, N> values{};
      forEachConstant<N>([&](int k) {
        if (chain.begin <= k && k < chain.end) values[k] = input.get(fetched, u, k);
      });
      storeAlignedPacket(tile + place + u * chain.place_step, values);
    });
    index += kU * chain.index_step;
  }
}

// The window is not empty. The tile is whole after awaitCopiesToShared(), and its other places may hold anything.
template <int Threads, int N, typename Input, typename T>
EIGEN_GPU_DEVICE void stageTile(T* tile, const Input& input, const TileLayout& layout, const Window& window) {
  constexpr int kBytes = N * sizeof(T);
  if constexpr (EIGEN_GPU_COPIES_ASYNCHRONOUSLY && std::is_same_v<Input, DenseLoader<T>> &&
                (kBytes == 4 || kBytes == 8 || kBytes == 16)) {
    const Index end = window.start + (window.lines - 1) * layout.stride + window.width;
    if (misalignment(input.data, kBytes) == 0 && end <= (input.size & -Index{N})) {
      return forEachChain<Threads, N, N, Span::Packets>(layout, window, [&](const PieceChain& chain) {
        chain.forEach(tile, input.data, [](T* to, const T* from) { startCopyToShared<kBytes>(to, from); });
      });
    }
  }
  forEachChain<Threads, N, N, Span::Elements>(layout, window,
                                              [&](const PieceChain& chain) { computeChain<N>(tile, input, chain); });
}

template <int Threads, int N, typename T>
EIGEN_GPU_DEVICE void unstageTile(const T* tile, const DenseStore<T>& store, const TileLayout& layout,
                                  const Window& window) {
  T* const results = store.data;
  if constexpr (N > 1 && kMovesAsWords<T, N>) {
    using Packet = Words<N * sizeof(T)>;
    if (misalignment(results, sizeof(Packet)) == 0) {
      return forEachChain<Threads, N, N, Span::Share>(layout, window, [&](const PieceChain& chain) {
        if (chain.begin <= 0 && chain.end >= N) {
          return chain.forEach(tile, results,
                               [](const T* from, T* to) { storeAligned(to, loadAligned<Packet>(from)); });
        }
        chain.forEach(tile, results, [&](const T* from, T* to) {
          const Packet words = loadAligned<Packet>(from);
          forEachConstant<N>([&](int k) {
            if (chain.begin <= k && k < chain.end) to[k] = elementOf<T>(words, k);
          });
        });
      });
    }
  }
  forEachChain<Threads, N, 1, Span::Share>(layout, window, [&](const PieceChain& chain) {
    chain.forEach(tile, results, [](const T* from, T* to) { *to = *from; });
  });
}

// Through registers, for a store with an epilogue.
template <int Threads, int N, typename T, typename Store>
EIGEN_GPU_DEVICE void unstageTile(const T* tile, const Store& store, const TileLayout& layout, const Window& window) {
  forEachChain<Threads, N, N, Span::Share>(layout, window, [&](const PieceChain& chain) {
    Index index = chain.index;
    EIGEN_GPU_NO_UNROLL
    for (int place = chain.place; place < chain.place_end; place += chain.place_step, index += chain.index_step) {
      if (chain.begin <= 0 && chain.end >= N) {
        store.store(index, loadAlignedPacket(*reinterpret_cast<const Pack<T, N>*>(tile + place)));
        continue;
      }
      EIGEN_GPU_NO_UNROLL
      for (int k = larger(chain.begin, 0); k < smaller(chain.end, N); ++k)
        store.store(index + k, Pack<T, 1>{{tile[place + k]}});
    }
  });
}

}  // namespace Eigen::internal::gpu
