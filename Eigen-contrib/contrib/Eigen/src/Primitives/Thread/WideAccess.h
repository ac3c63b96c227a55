// Reads and writes packets of adjacent elements with wide accesses, at any alignment and never outside the array.
#pragma once

#include <type_traits>

#include "../../Runtime/Vendor/Intrinsics.h"
#include "../Index/Positions.h"

namespace Eigen::internal::gpu {

constexpr int kWideBytes = 16;

template <int Bytes>
using Words = Pack<std::uint32_t, Bytes / 4>;

// Whether N elements fill one wide access, and that is more than the compiler could do for one.
template <typename T, int N>
constexpr bool kMovesAsWords = (N * sizeof(T) == 4 || N * sizeof(T) == 8 || N * sizeof(T) == 16) && N * sizeof(T) >
                                                                                                        alignof(T);

template <typename To, typename From>
EIGEN_GPU_DEVICE To copyBits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

template <typename T, int Count>
EIGEN_GPU_DEVICE T elementOf(const Pack<std::uint32_t, Count>& words, int k) {
  constexpr int kBytes = sizeof(T);
  if constexpr (kBytes < 4) {
    return copyBits<T>(static_cast<UnsignedOf<kBytes>>(words[k * kBytes / 4] >> (k * kBytes % 4 * 8)));
  } else {
    Words<kBytes> own;
    EIGEN_GPU_UNROLL
    for (int i = 0; i < kBytes / 4; ++i) own[i] = words[k * (kBytes / 4) + i];
    return copyBits<T>(own);
  }
}

// A packet that stays in registers for a while. Narrow elements share them, as they do in memory.
template <typename T, int N, bool Packs = sizeof(T) < 4 && kMovesAsWords<T, N>>
struct HeldPacket {
  static EIGEN_GPU_DEVICE HeldPacket of(const Pack<T, N>& values) { return {values}; }
  EIGEN_GPU_DEVICE T operator[](int k) const { return parts[k]; }
  Pack<T, N> parts;
};

template <typename T, int N>
struct HeldPacket<T, N, true> {
  static EIGEN_GPU_DEVICE HeldPacket of(const Pack<T, N>& values) { return {copyBits<Words<N * sizeof(T)>>(values)}; }
  EIGEN_GPU_DEVICE T operator[](int k) const { return elementOf<T>(parts, k); }
  Words<N * sizeof(T)> parts;
};

EIGEN_GPU_DEVICE unsigned misalignment(const void* address, unsigned bytes) {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address)) % bytes;
}

inline bool isWideAligned(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % kWideBytes == 0; }

// The words that start `shift` bytes into low:high. `shift` is a multiple of Alignment.
template <int Alignment, int Count>
EIGEN_GPU_DEVICE Pack<std::uint32_t, Count> shiftedWords(const Pack<std::uint32_t, Count>& low,
                                                         const Pack<std::uint32_t, Count>& high, unsigned shift) {
  Pack<std::uint32_t, 2 * Count> both;
  EIGEN_GPU_UNROLL
  for (int i = 0; i < 2 * Count; ++i) both[i] = i < Count ? low[i % Count] : high[i % Count];
  // With constant steps, and a choice between values and not elements, or clang moves the array to the stack.
  const auto shiftBy = [&](auto step) {
    if constexpr (step < Count && 4 * step >= Alignment) {
      EIGEN_GPU_UNROLL
      for (int i = 0; i < Count + step; ++i) {
        const std::uint32_t kept = both[i], moved = both[i + step];
        both[i] = (shift & (4U * step)) != 0 ? moved : kept;
      }
    }
  };
  static_assert(Count <= 4);
  shiftBy(std::integral_constant<int, 2>());
  shiftBy(std::integral_constant<int, 1>());
  Pack<std::uint32_t, Count> words;
  EIGEN_GPU_UNROLL
  for (int i = 0; i < Count; ++i) words[i] = Alignment < 4 ? funnelShift(both[i], both[i + 1], shift % 4 * 8) : both[i];
  return words;
}

// For packets at the ends of the array: reads piece by piece, and repeats the last piece for what lies outside.
template <int N, typename T, typename Packets>
EIGEN_GPU_DEVICE auto loadByPieces(const T* data, Index size, const Packets& packets) {
  constexpr int kPieceBytes = smaller<int>(alignof(T), 4);
  constexpr int kPiecesPerElement = sizeof(T) / kPieceBytes;
  constexpr int kWords = N * sizeof(T) / 4;
  Pack<Words<4 * kWords>, Packets::kCount> words{};
  EIGEN_GPU_NO_UNROLL
  for (int piece = 0; piece < N * kPiecesPerElement; ++piece) {
    forEachConstant<Packets::kCount>([&](int u) {
      const Index index = smaller<Index>(packets.at(u) * kPiecesPerElement + piece, size * kPiecesPerElement - 1);
      const std::uint32_t bits =
          loadAligned<UnsignedOf<kPieceBytes>>(reinterpret_cast<const char*>(data) + index * kPieceBytes);
      forEachConstant<kWords>([&](int i) {  // shifts the piece in at the top
        const std::uint32_t above = i + 1 < kWords ? words[u][(i + 1) % kWords] : bits;
        words[u][i] = kPieceBytes == 4 ? above : funnelShift(words[u][i], above, kPieceBytes * 8 % 32);
      });
    });
  }
  return words;
}

// Reads N elements for each packet, with all the loads in flight at once. A misaligned packet costs two aligned loads,
// the second of which is also a neighbouring thread's first.
template <int N, typename T, typename Packets>
EIGEN_GPU_DEVICE auto loadPackets(const T* data, Index size, const Packets& packets) {
  constexpr int kU = Packets::kCount;
  constexpr int kBytes = N * sizeof(T);
  using Packet = Words<kBytes>;
  Pack<Packet, kU> words{};
  if ((misalignment(data + packets.at(0), kBytes) | packets.distanceBits() % N) == 0 &&
      packets.allBetween(0, size - N)) {
    EIGEN_GPU_UNROLL
    for (int u = 0; u < kU; ++u) {
      if (isWanted(packets, u)) words[u] = loadAligned<Packet>(data + packets.at(u));
    }
  } else if (packets.allBetween(N, size - 2 * Index{N})) {
    Pack<Packet, kU> above;
    Pack<unsigned, kU> shifts;
    EIGEN_GPU_UNROLL
    for (int u = 0; u < kU; ++u) {
      const auto* start = reinterpret_cast<const char*>(data + wantedPosition(packets, u));
      shifts[u] = misalignment(start, kBytes);
      words[u] = loadAligned<Packet>(start - shifts[u]);
      above[u] = loadAligned<Packet>(start - shifts[u] + kBytes);
    }
    // Short of registers, the assembler would wait for each pair of loads before it starts the next. A zero that it
    // cannot see through, made from them all, keeps them in flight together.
    auto zero = static_cast<std::uint32_t>(size >> 63);
    forEachConstant<kU>([&](int u) { zero &= words[u][kBytes / 4 - 1] & above[u][0]; });
    EIGEN_GPU_UNROLL
    for (int u = 0; u < kU; ++u) words[u] = shiftedWords<alignof(T)>(words[u], above[u], shifts[u] | zero);
  } else {
    words = loadByPieces<N>(data, size, packets);
  }
  return words;
}

template <int N, typename T, int U>
EIGEN_GPU_DEVICE auto loadPackets(const T* data, Index /*size*/, const AlignedPackets<U>& packets) {
  Pack<Words<N * sizeof(T)>, U> words;
  forEachConstant<U>([&](int u) { words[u] = loadAligned<Words<N * sizeof(T)>>(data + packets.at(u)); });
  // Or the compiler would put a load behind the test that guards its use, where it waits for those before it.
  forEachConstant<U>(
      [&](int u) { words[u][0] = static_cast<std::uint32_t>(notHoisted(static_cast<int>(words[u][0]))); });
  return words;
}

// For a packet whose address is a multiple of its size.
template <typename T, int N>
EIGEN_GPU_DEVICE Pack<T, N> loadAlignedPacket(const Pack<T, N>& packet) {
  if constexpr (kMovesAsWords<T, N>) {
    const auto words = loadAligned<Words<sizeof packet>>(&packet);
    Pack<T, N> values;
    forEachConstant<N>([&](int k) { values[k] = elementOf<T>(words, k); });
    return values;
  } else {
    return packet;
  }
}

template <typename T, int N>
EIGEN_GPU_DEVICE void storeAlignedPacket(T* to, const Pack<T, N>& values) {
  if constexpr (kMovesAsWords<T, N>) {
    storeAligned(to, copyBits<Words<sizeof values>>(values));
  } else {
    forEachConstant<N>([&](int k) { to[k] = values[k]; });
  }
}

template <typename T, int N>
EIGEN_GPU_DEVICE void storePacket(T* to, const Pack<T, N>& values) {
  if (!kMovesAsWords<T, N> || misalignment(to, sizeof values) == 0) {
    storeAlignedPacket(to, values);
  } else {
    forEachConstant<N>([&](int k) { to[k] = values[k]; });
  }
}

template <typename T, int N>
EIGEN_GPU_DEVICE void storeFirstOfPacket(T* to, const Pack<T, N>& values, int count) {
  if (count == N) return storePacket(to, values);
  forEachConstant<N>([&](int k) {
    if (k < count) to[k] = values[k];
  });
}

}  // namespace Eigen::internal::gpu
