// For work that needs each line along an axis to be one stretch of memory.
#pragma once

#include "../../Primitives/Index/Lines.h"
#include "Transpose.h"

namespace Eigen::internal::gpu {

// From the lines one after another to their places in the tensor.
inline IndexMap<mapCapacity(3)> placesOfLines(const Lines& lines) {
  IndexMap<mapCapacity(3)> order;
  order.append(lines.length, lines.step());
  order.append(lines.step(), 1);
  order.append(lines.count / lines.step(), lines.length * lines.step());
  return order;
}

template <typename T>
const T* withContiguousLines(Queue& queue, const T* values, const Lines& lines) {
  if (lines.step() == 1) return values;
  T* moved = queue.temporary<T>(lines.size());
  queuePermutation(queue, DenseLoader<T>{values, lines.size()}, DenseStore<T>{moved}, placesOfLines(lines),
                   lines.size());
  return moved;
}

// Fills `output` from the lines that `write(pointer)` puts one after another.
template <typename T, typename Write>
void writeAsContiguousLines(Queue& queue, T* output, const Lines& lines, const Write& write) {
  T* written = lines.step() == 1 ? output : queue.temporary<T>(lines.size());
  if (queue.ok()) write(written);
  if (lines.step() == 1) return;
  queuePermutation(queue, DenseLoader<T>{written, lines.size()}, DenseStore<T>{output}, inverted(placesOfLines(lines)),
                   lines.size());
}

}  // namespace Eigen::internal::gpu
