// Coefficient-wise nodes: a function of any number of operands at one index, and the leaves that read no array.
#pragma once

#include <complex>

#include "Loader.h"

namespace Eigen::internal::gpu {

// Each element is its own flat index.
struct IndexLoader {
  using Scalar = Index;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE Packets fetch(const Packets& packets) const {
    return packets;
  }

  template <typename Packets>
  EIGEN_GPU_DEVICE Index get(const Packets& packets, int u, int k) const {
    return packets.at(u) + k;
  }
};

template <typename T>
struct FillLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  auto fields() const { return referencesTo(value); }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE bool fetch(const Packets& /*packets*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int /*u*/, int /*k*/) const { return value; }

  T value;
};

// The same, of a value in the GPU's memory.
template <typename T>
struct ScalarLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  auto fields() const { return referencesTo(data); }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE T fetch(const Packets& /*packets*/) const {
    return *data;
  }
  EIGEN_GPU_DEVICE T get(const T& fetched, int /*u*/, int /*k*/) const { return fetched; }

  const T* data;
};

// The functor of select(). Only the chosen side is computed, so that a condition can guard a division or an assertion.
struct Choose {};

// A functor that gives its second operand, whose leaves of this slot stand for the first.
template <int Slot>
struct Let {
  // What those leaves are handed as the `k` of get(). For all others it is that number.
  template <typename T, typename Outer>
  struct Element {
    static constexpr int kSlot = Slot;
    EIGEN_GPU_DEVICE operator int() const { return outer; }

    T value;
    Outer outer;
  };
};

template <typename Functor>
inline constexpr bool kIsLet = false;
template <int Slot>
inline constexpr bool kIsLet<Let<Slot>> = true;

// The cast of a byte, which is quicker straight from the word that holds it.
template <typename Byte>
struct ByteToFloat {
  EIGEN_GPU_DEVICE float operator()(Byte byte) const { return byte; }

  template <int Count>
  static EIGEN_GPU_DEVICE float ofWords(const Pack<std::uint32_t, Count>& words, int k) {
    return byteAsFloat<std::is_signed_v<Byte>>(words[k / 4], k % 4);
  }
};

template <typename Functor, typename Operands, typename Fetched, typename = void>
inline constexpr bool kCastsWords = false;
template <typename Byte, typename Operand, typename Fetched>
inline constexpr bool kCastsWords<ByteToFloat<Byte>, Tuple<Operand>, Tuple<Fetched>,
                                  std::void_t<decltype(Operand::wordsOf(std::declval<const Fetched&>(), 0))>> = true;

template <int N, typename Packets, std::size_t... Nth, typename... Operands>
EIGEN_GPU_DEVICE auto fetchEach(const TupleItems<std::index_sequence<Nth...>, Operands...>& in,
                                const Packets& packets) {
  return Tuple<decltype(itemAt<Nth>(in).template fetch<N>(packets))...>{
      {{static_cast<const TupleItem<Nth, Operands>&>(in).value.template fetch<N>(packets)}...}};
}

template <typename Result, typename Functor, typename... Operands>
struct MapLoader {
  using Scalar = Result;
  static constexpr Reads kReads = Reads::InStep;
  static constexpr std::size_t kWidest = (std::max)({Operands::kWidest...});
  static constexpr int kStreams = (Operands::kStreams + ...);

  const Tuple<Operands...>& operands() const { return inputs; }
  auto fields() const { return referencesTo(functor); }
  template <typename... Others>
  MapLoader<Result, Functor, Others...> with(const Tuple<Others...>& others) const {
    return {others, functor};
  }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    return fetchEach<N>(inputs, packets);
  }

  template <std::size_t... Nth, typename... Fetched, typename Element>
  EIGEN_GPU_DEVICE Result get(const TupleItems<std::index_sequence<Nth...>, Fetched...>& f, int u, Element k) const {
    if constexpr (std::is_same_v<std::decay_t<Functor>, Choose>) {
      const auto condition = itemAt<0>(inputs).get(itemAt<0>(f), u, k);
      if (condition != decltype(condition)(0)) return itemAt<1>(inputs).get(itemAt<1>(f), u, k);
      return static_cast<Result>(itemAt<2>(inputs).get(itemAt<2>(f), u, k));
    } else if constexpr (kIsLet<Functor>) {
      const auto value = itemAt<0>(inputs).get(itemAt<0>(f), u, k);
      using Inner = typename Functor::template Element<decltype(value), Element>;
      return itemAt<1>(inputs).get(itemAt<1>(f), u, Inner{value, k});
    } else if constexpr (kCastsWords<Functor, Tuple<Operands...>, Tuple<Fetched...>>) {
      return Functor::ofWords(itemAt<0>(inputs).wordsOf(itemAt<0>(f), u), k);
    } else {
      return static_cast<Result>(functor(static_cast<const TupleItem<Nth, Operands>&>(inputs).value.get(
          static_cast<const TupleItem<Nth, Fetched>&>(f).value, u, k)...));
    }
  }

  Tuple<Operands...> inputs;
  Functor functor;
};

template <typename Result, typename Functor, typename... Operands>
MapLoader<Result, Functor, Operands...> mapped(const Functor& functor, const Operands&... operands) {
  return {{{{operands}...}}, functor};
}

template <typename Node>
struct IsMap : std::false_type {};
template <typename Result, typename Functor, typename... Operands>
struct IsMap<MapLoader<Result, Functor, Operands...>> : std::true_type {};

// What lies beneath any functors of one operand.
template <typename Node>
Node& beneathUnary(Node& node) {
  return node;
}
template <typename Result, typename Functor, typename Operand>
auto& beneathUnary(MapLoader<Result, Functor, Operand>& unary) {
  return beneathUnary(itemAt<0>(unary.inputs));
}

template <typename Node>
using BeneathUnary = std::decay_t<decltype(beneathUnary(std::declval<Node&>()))>;

// A functor that divides may name a type that does so faster once it knows the divisor, as FloatDivisor does.
template <typename Functor>
struct KnownDivisor {};

// Joins the right sides of an assignment with several outputs.
struct MakeTuple {
  template <typename... T>
  EIGEN_GPU_DEVICE Tuple<T...> operator()(const T&... values) const {
    return {{{values}...}};
  }
};

template <typename... Operands>
MapLoader<Tuple<typename Operands::Scalar...>, MakeTuple, Operands...> joined(const Tuple<Operands...>& operands) {
  return {operands, {}};
}

template <std::size_t Nth>
struct TakeItem {
  template <typename Values>
  EIGEN_GPU_DEVICE auto operator()(const Values& values) const {
    return itemAt<Nth>(values);
  }
};

template <typename To>
struct Convert {
  template <typename From>
  EIGEN_GPU_DEVICE To operator()(const From& value) const {
    return static_cast<To>(value);
  }

  // The standard library's conversion does not compile for a GPU.
  template <typename Real>
  EIGEN_GPU_DEVICE To operator()(const std::complex<Real>& z) const {
    return {static_cast<typename To::value_type>(z.real()), static_cast<typename To::value_type>(z.imag())};
  }
};

template <typename T, typename Input>
auto converted(const Input& input) {
  if constexpr (std::is_same_v<typename Input::Scalar, T>) {
    return input;
  } else {
    return mapped<T>(Convert<T>(), input);
  }
}

}  // namespace Eigen::internal::gpu
