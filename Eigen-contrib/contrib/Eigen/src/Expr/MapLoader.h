// Loaders that compute each element from their operands' elements at the same index.
#pragma once

#include <complex>

#include "Loader.h"

namespace Eigen::internal::gpu {

template <typename First, typename Second>
struct Both {
  First first;
  Second second;
};

template <typename First, typename Second>
EIGEN_GPU_HOST_DEVICE Both<First, Second> both(const First& first, const Second& second) {
  return {first, second};
}

// Each element is its own flat index.
struct IndexLoader {
  using Scalar = Index;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE Runs fetch(const Runs& runs) const {
    return runs;
  }

  template <typename Runs>
  EIGEN_GPU_DEVICE Index get(const Runs& runs, int u, int k) const {
    return runs.at(u) + k;
  }
};

template <typename T>
struct FillLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE bool fetch(const Runs& /*runs*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int /*u*/, int /*k*/) const { return value; }

  T value;
};

template <typename Result, typename Functor, typename Operand>
struct UnaryLoader {
  using Scalar = Result;
  static constexpr std::size_t kWidest = Operand::kWidest;
  static constexpr int kStreams = Operand::kStreams;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    return operand.template fetch<N>(runs);
  }

  template <typename Fetched>
  EIGEN_GPU_DEVICE Result get(const Fetched& fetched, int u, int k) const {
    return static_cast<Result>(functor(operand.get(fetched, u, k)));
  }

  Functor functor;
  Operand operand;
};

template <typename To>
struct Convert {
  template <typename From>
  EIGEN_GPU_DEVICE To operator()(const From& value) const {
    return static_cast<To>(value);
  }

  // The library's own conversion does not compile for a card.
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
    return UnaryLoader<T, Convert<T>, Input>{{}, input};
  }
}

// Two operands that are fetched together. The loaders below nest it for three.
template <typename Left, typename Right>
struct Operands {
  static constexpr std::size_t kWidest = larger(Left::kWidest, Right::kWidest);
  static constexpr int kStreams = Left::kStreams + Right::kStreams;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    const auto first = left.template fetch<N>(runs);
    return both(first, right.template fetch<N>(runs));
  }

  Left left;
  Right right;
};

template <typename Result, typename Functor, typename Left, typename Right>
struct BinaryLoader : Operands<Left, Right> {
  using Scalar = Result;

  template <typename Fetched>
  EIGEN_GPU_DEVICE Result get(const Fetched& f, int u, int k) const {
    return static_cast<Result>(functor(this->left.get(f.first, u, k), this->right.get(f.second, u, k)));
  }

  Functor functor;
};

template <typename Result, typename Functor, typename A, typename B, typename C>
struct TernaryLoader : Operands<A, Operands<B, C>> {
  using Scalar = Result;

  template <typename Fetched>
  EIGEN_GPU_DEVICE Result get(const Fetched& f, int u, int k) const {
    return static_cast<Result>(functor(this->left.get(f.first, u, k), this->right.left.get(f.second.first, u, k),
                                       this->right.right.get(f.second.second, u, k)));
  }

  Functor functor;
};

// Computes only the side that is chosen, so that a condition can guard a division or an assertion.
template <typename Result, typename If, typename Then, typename Else>
struct SelectLoader : Operands<If, Operands<Then, Else>> {
  using Scalar = Result;

  template <typename Fetched>
  EIGEN_GPU_DEVICE Result get(const Fetched& f, int u, int k) const {
    if (this->left.get(f.first, u, k) != typename If::Scalar(0)) return this->right.left.get(f.second.first, u, k);
    return static_cast<Result>(this->right.right.get(f.second.second, u, k));
  }
};

}  // namespace Eigen::internal::gpu
