// The rule that makes a bias and a residual the epilogue of a product, as in x + (matmul(h, w) + along(b, 1)).
#pragma once

#include "../Runtime/Vendor/BlasLt.h"
#include "BlasTypes.h"
#include "Functors/DeviceFunctors.h"
#include "Rules.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsSum : std::false_type {};
template <typename T, typename Functor, typename A, typename B>
struct IsSum<MapLoader<T, Functor, A, B>>
    : std::bool_constant<
          kIsRealBlasType<T> && std::is_same_v<typename A::Scalar, T> && std::is_same_v<typename B::Scalar, T> &&
          (std::is_same_v<Functor, scalar_sum_op<T, T>> || std::is_same_v<Functor, OnDevice<scalar_sum_op<T, T>>>)> {};

// A node that specialises this also overloads hasTerms(node), and productOf(node, queue). That gives an object whose
// arrange() makes Matrices of the operands, and whose multiply(matrices, output) queues their product alone.
template <typename Node>
struct IsProduct : std::false_type {};

template <typename Node>
struct IsResidual : std::false_type {};
template <typename T, int Rank>
struct IsResidual<TensorNode<T, Rank>> : std::true_type {};

template <typename Node>
struct IsBias : std::false_type {};
template <typename Operand, int Capacity>
struct IsBias<BroadcastNode<Operand, Capacity>> : IsResidual<Operand> {};

// Whether it gives each column the same so many adjacent elements.
template <int Capacity>
bool repeatsColumn(const IndexMap<Capacity>& map, Index rows) {
  return map.origin == 0 && map.axes[0].stride == 1 && map.axes[0].extent.divisor() == rows &&
         (map.count == 1 || (map.count == 2 && map.axes[1].stride == 0));
}

// cuBLASLt's activations are not used: its GELU of -inf is NaN, and nothing promises that its ReLU keeps a NaN.
struct FuseAddends : OwnKernels {
  template <template <typename> class Is, typename Tree>
  static constexpr std::size_t kTerms = kCountIn<Is, IsSum, Tree>;

  // A sum has one term more than it has additions, so there are no others.
  template <typename Tree>
  static constexpr bool kMatches =
      IsSum<Tree>::value&& kTerms<IsProduct, Tree> == 1 && kTerms<IsBias, Tree> <= 1 && kTerms<IsResidual, Tree> <= 1 &&
      kTerms<IsSum, Tree> == kTerms<IsBias, Tree> + kTerms<IsResidual, Tree>;
  static constexpr bool kIsTotal = false;

  template <typename Tree>
  static bool applies(const Tree& tree) {
    return hasTerms(findFirst<IsProduct, IsSum>(tree));
  }

  template <typename Tree, typename T>
  static void queue(const Tree& tree, const DenseStore<T>& store, Index size, const Overlap& /*overlap*/,
                    Queue& queue) {
    auto product = productOf(findFirst<IsProduct, IsSum>(tree), queue);
    if (!queue.ok()) return;
    const auto matrices = product.arrange();
    if (tryEpilogue(tree, matrices, store.data, size, queue)) return;
    T* products = queue.temporary<T>(size);
    product.multiply(matrices, products);
    queueCopy(queue, epilogueOf<IsProduct, IsSum>(tree, DenseLoader<T>{products, size}, queue), store, size);
  }

 private:
  template <typename Tree, typename T>
  static bool tryEpilogue(const Tree& tree, const Matrices<T>& m, T* output, Index size, Queue& queue) {
    if (!m.in_order || m.batch.count > 1) return false;
    const T *bias = nullptr, *residual = nullptr;
    if constexpr (kTerms<IsBias, Tree> != 0) {
      const auto& repeated = findFirst<IsBias, IsSum>(tree);
      if (!repeatsColumn(repeated.map, m.rows.extent)) return false;
      bias = repeated.operand.data;
    }
    if constexpr (kTerms<IsResidual, Tree> != 0) residual = findFirst<IsResidual, IsSum>(tree).data;
    if (tryVectorProduct(queue, m.rows, m.columns, m.batch, output, bias, residual)) return true;

    if (!isWorthALibrary(m.rows, m.columns, m.batch) || isThin(m.rows, m.columns, m.batch, queue.limits()) ||
        pitchOfResults(m.rows, m.columns, m.batch) != m.rows.extent || !blasLt().found()) {
      return false;
    }
    const BlasAddends addends{inMemory(queue, DenseLoader<T>{bias, m.rows.extent}, m.rows.extent),
                              inMemory(queue, DenseLoader<T>{residual, size}, size)};
    const auto multiply = [&](const BlasProduct& product) {
      return blasLt().multiply(queue.context(), queue.device().stream(), product, addends);
    };
    return queueInLibrary(queue, "matrix product and its addends by the vendor's library", kBlasTypeOf<T>, m.rows,
                          m.columns, m.batch, output, m.rows.extent, multiply);
  }
};

}  // namespace Eigen::internal::gpu
