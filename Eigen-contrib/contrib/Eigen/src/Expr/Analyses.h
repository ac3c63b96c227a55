// A loader that maps indices computes its operand's elements as it fetches them, and holds those in place of the words
// that it loaded. They may be of a wider type.
#pragma once

#include <algorithm>

#include "../Ops/Gather/GatherLoader.h"
#include "SplicedLoader.h"
#include "ViewLoader.h"

namespace Eigen::internal::gpu {

// The size of the largest type that is held so; zero if no indices are mapped.
template <typename Loader>
inline constexpr std::size_t kMappedBytes = 0;

template <typename... Loaders>
inline constexpr std::size_t kMappedBytesOfAny = (std::max)({kMappedBytes<Loaders>...});

template <typename Operand, int Capacity>
inline constexpr std::size_t kMappedBytes<ViewLoader<Operand, Capacity>> = larger(sizeof(typename Operand::Scalar),
                                                                                  kMappedBytes<Operand>);

template <typename T, typename First, typename Second, typename Map>
inline constexpr std::size_t kMappedBytes<SplicedLoader<T, First, Second, Map>> =
    larger(sizeof(T), kMappedBytesOfAny<First, Second>);

template <typename Source, typename Indices>
inline constexpr std::size_t kMappedBytes<GatherLoader<Source, Indices>> = larger(sizeof(typename Source::Scalar),
                                                                                  kMappedBytes<Source>);

template <typename Result, typename Functor, typename Operand>
inline constexpr std::size_t kMappedBytes<UnaryLoader<Result, Functor, Operand>> = kMappedBytes<Operand>;

template <typename Result, typename Functor, typename Left, typename Right>
inline constexpr std::size_t kMappedBytes<BinaryLoader<Result, Functor, Left, Right>> = kMappedBytesOfAny<Left, Right>;

template <typename Result, typename Functor, typename A, typename B, typename C>
inline constexpr std::size_t kMappedBytes<TernaryLoader<Result, Functor, A, B, C>> = kMappedBytesOfAny<A, B, C>;

template <typename Result, typename If, typename Then, typename Else>
inline constexpr std::size_t kMappedBytes<SelectLoader<Result, If, Then, Else>> = kMappedBytesOfAny<If, Then, Else>;

}  // namespace Eigen::internal::gpu
