#include "ops/reference/elementwise/select.h"

#include <cstddef>
#include <cstring>

#include "ops/reference/elementwise/broadcast.h"

namespace weebill::ops::reference {
namespace {

Extents AllButLast(Extents shape) {
  return shape.first(shape.empty() ? 0 : shape.size() - 1);
}
int64_t Last(Extents shape) { return shape.empty() ? 1 : shape.back(); }

// Gives a tensor's rows as they broadcast to those of the output.
class Rows {
 public:
  Rows(const Tensor& tensor, const Tensor& output)
      : cursor_(AllButLast(tensor.shape), AllButLast(output.shape)),
        data_(tensor.as<std::byte>()),
        row_bytes_(Last(tensor.shape) * ElementSize(tensor.element())),
        step_(Last(tensor.shape) == 1 ? 0 : ElementSize(tensor.element())) {}

  const std::byte* Next() { return data_ + cursor_.Next() * row_bytes_; }
  int64_t step() const { return step_; }

 private:
  BroadcastCursor cursor_;
  const std::byte* data_;
  int64_t row_bytes_;
  int64_t step_;
};

template <size_t kBytes>
void SelectRows(Rows conditions, Rows trues, Rows falses,
                const Tensor& output) {
  const int64_t rows = ElementCount(AllButLast(output.shape));
  const int64_t columns = Last(output.shape);
  auto* out = output.as<std::byte>();
  for (int64_t row = 0; row < rows; ++row) {
    const std::byte* condition = conditions.Next();
    const std::byte* if_true = trues.Next();
    const std::byte* if_false = falses.Next();
    for (int64_t i = 0; i < columns; ++i, out += kBytes) {
      const bool holds = condition[i * conditions.step()] != std::byte{0};
      std::memcpy(
          out,
          holds ? if_true + i * trues.step() : if_false + i * falses.step(),
          kBytes);
    }
  }
}

}  // namespace

void Select(const Tensor& condition, const Tensor& if_true,
            const Tensor& if_false, const Tensor& output) {
  if (output.size() == 0) return;
  const size_t bytes = ElementSize(output.element());
  const auto select = bytes == 1   ? SelectRows<1>
                      : bytes == 2 ? SelectRows<2>
                      : bytes == 4 ? SelectRows<4>
                                   : SelectRows<8>;
  select({condition, output}, {if_true, output}, {if_false, output}, output);
}

}  // namespace weebill::ops::reference
