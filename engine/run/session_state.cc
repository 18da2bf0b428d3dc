// A session's state: variables and carried inputs.
//
// Saved state is little-endian 64-bit numbers and bytes: a fingerprint; then
// for each variable its byte count (-1 for the initial value) and bytes; then
// for each carried input its rank (-1 if it is not set), extents and bytes.

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/api/boundary.h"
#include "engine/compile/describe.h"
#include "engine/run/inputs.h"
#include "engine/run/session.h"

namespace weebill::engine {
namespace {

constexpr int64_t kAbsent = -1;

void Append(std::vector<std::byte>& out, std::span<const std::byte> bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

void Append(std::vector<std::byte>& out, int64_t number) {
  Append(out, std::as_bytes(std::span(&number, 1)));
}

absl::Status Damaged() {
  return graph::Invalid("the saved state is truncated or damaged");
}

class StateReader {
 public:
  explicit StateReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  absl::StatusOr<std::span<const std::byte>> Bytes(int64_t count) {
    if (count < 0 || count > rest_.size()) return Damaged();
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  absl::StatusOr<int64_t> Number() {
    int64_t number = 0;
    WEEBILL_ASSIGN_OR_RETURN(const auto bytes, Bytes(sizeof(number)));
    std::memcpy(&number, bytes.data(), sizeof(number));
    return number;
  }

  absl::StatusOr<VariableStore::Contents> Variable(
      const graph::TensorType& type) {
    WEEBILL_ASSIGN_OR_RETURN(const int64_t count, Number());
    if (count == kAbsent) return std::nullopt;
    const graph::Dim elements = graph::ElementCount(type.shape);
    if (elements.is_static() &&
        count != graph::ByteSize(type.element, elements.value())) {
      return Damaged();
    }
    WEEBILL_ASSIGN_OR_RETURN(const auto bytes, Bytes(count));
    return bytes;
  }

  // Copies the tensor into `buffer`, since the caller's bytes do not last.
  absl::StatusOr<std::optional<TensorView>> Carried(const TensorInfo& input,
                                                    memory::Buffer& buffer) {
    WEEBILL_ASSIGN_OR_RETURN(const int64_t rank, Number());
    if (rank == kAbsent) return std::nullopt;
    if (rank != input.shape.size()) return Damaged();
    std::vector<int64_t> extents(rank);
    for (int64_t& extent : extents) {
      WEEBILL_ASSIGN_OR_RETURN(extent, Number());
    }
    const Shape shape = extents;
    WEEBILL_RETURN_IF_ERROR(CheckShape(input, shape));
    WEEBILL_ASSIGN_OR_RETURN(const auto bytes, Bytes(ElementSize(input.type) *
                                                     shape.element_count()));
    WEEBILL_RETURN_IF_ERROR(buffer.Ensure(bytes.size()));
    std::copy(bytes.begin(), bytes.end(), buffer.data());
    return TensorView(input.type, shape, buffer.data(), bytes.size());
  }

 private:
  std::span<const std::byte> rest_;
};

}  // namespace

absl::Status Session::AddCarry(const Carry& carry) {
  const EntryPoint& info = entry_point();
  WEEBILL_ASSIGN_OR_RETURN(const int output, FindOutput(carry.output));
  WEEBILL_ASSIGN_OR_RETURN(const int input, FindInput(carry.input));
  const graph::Graph& graph = model_->programs[selected_].graph;
  const graph::TensorType& from = graph.values[graph.outputs[output]].type;
  const graph::TensorType& to = graph.values[graph.inputs[input]].type;
  const auto may_match = [](const graph::Dim& a, const graph::Dim& b) {
    return !a.is_static() || !b.is_static() || a == b;
  };
  if (from.element != to.element ||
      !std::equal(from.shape.begin(), from.shape.end(), to.shape.begin(),
                  to.shape.end(), may_match)) {
    return graph::Invalid("output '", carry.output, "' is ", ToString(from),
                          ", so it cannot be carried to input '", carry.input,
                          "', which is ", ToString(to));
  }
  if (!SameEncoding(from, to)) {
    return graph::Invalid(
        "output '", carry.output, "' and input '", carry.input,
        "' are quantized differently; to carry one to the other, "
        "load the model with float inputs and outputs");
  }
  if (std::any_of(
          carried_.begin(), carried_.end(),
          [&](const CarriedInput& other) { return other.input == input; })) {
    return graph::Invalid("input '", carry.input, "' is carried to twice");
  }

  CarriedInput& carried = carried_.emplace_back(CarriedInput{
      output, input, std::nullopt, false, memory::Buffer(shared_.buffers),
      memory::Buffer(shared_.buffers)});
  if (const std::optional<Shape> shape = StaticShape(info.inputs[input])) {
    ops::Tensor zeros = {nullptr, shape->extents(), &to};
    WEEBILL_RETURN_IF_ERROR(carried.own_start.Ensure(zeros.bytes()));
    zeros.data = carried.own_start.data();
    FillWithZero(zeros);
    carried.start = ViewOf(zeros);
  }
  for (int axis = 0; axis < to.rank(); ++axis) {
    const graph::Dim& before = to.shape[axis];
    const graph::Dim& after = from.shape[axis];
    if (!before.is_static() && after != before &&
        ProveAtLeast(after, before) == graph::Proof::kYes) {
      carried.growing_axis = axis;
    }
  }
  return absl::OkStatus();
}

bool Session::StartsEmpty(int input) const {
  return selected_ == carrying_entry_ &&
         std::ranges::any_of(carried_, [&](const CarriedInput& carried) {
           return carried.input == input && carried.growing_axis >= 0;
         });
}

// Gives no elements to each input that grows, and has not been set. It stays
// unset, and so follows the other inputs until a run succeeds.
void Session::StartEmptyCaches() {
  Entry& carrying = entries_[carrying_entry_];
  const std::vector<TensorInfo>& infos = entry_point().inputs;
  // That of a dimension with the same name, such as the batch, else 1.
  const auto extent_like = [&](const Dimension& wanted) -> int64_t {
    for (size_t i = 0; i < infos.size(); ++i) {
      const Shape& shape = carrying.inputs[i].shape();
      for (int axis = 0; carrying.has_input[i] && axis < shape.rank(); ++axis) {
        if (infos[i].shape[axis].expression == wanted.expression) {
          return shape[axis];
        }
      }
    }
    return 1;
  };
  for (const CarriedInput& carried : carried_) {
    if (carried.growing_axis < 0 || carrying.has_input[carried.input]) continue;
    const TensorInfo& info = infos[carried.input];
    int64_t extents[Shape::kMaxRank];
    std::ranges::transform(info.shape, extents, [&](const Dimension& wanted) {
      return wanted.is_dynamic() ? extent_like(wanted) : wanted.size;
    });
    extents[carried.growing_axis] = 0;
    const Shape shape(std::span<const int64_t>(extents, info.shape.size()));
    carrying.inputs[carried.input] = TensorView(info.type, shape, nullptr, 0);
  }
}

void Session::BindCarried(const CarriedInput& carried,
                          const std::optional<TensorView>& tensor) {
  Entry& carrying = entries_[carrying_entry_];
  carrying.inputs[carried.input] = tensor.value_or(TensorView());
  carrying.has_input[carried.input] = tensor.has_value();
}

absl::Status Session::KeepStarts() {
  for (CarriedInput& carried : carried_) {
    if (!carried.start_is_borrowed) continue;
    const TensorView start = *carried.start;
    const size_t bytes = UsedBytes(start);
    WEEBILL_RETURN_IF_ERROR(carried.own_start.Request(bytes));
    std::copy_n(static_cast<const std::byte*>(start.data()), bytes,
                carried.own_start.data());
    carried.start = {start.type(), start.shape(), carried.own_start.data(),
                     bytes};
    carried.start_is_borrowed = false;
  }
  return absl::OkStatus();
}

absl::Status Session::ResetState() {
  WEEBILL_RETURN_IF_ERROR(Transact([&] {
    for (int i = 0; i < shared_.variables.size(); ++i) {
      WEEBILL_RETURN_IF_ERROR(shared_.variables.Set(i, std::nullopt));
    }
    for (const auto& initializer : initializers_) {
      WEEBILL_RETURN_IF_ERROR(
          workspace_.scheduler.Run(false, [&] { return initializer->Run(); }));
    }
    return absl::OkStatus();
  }));
  for (const CarriedInput& carried : carried_)
    BindCarried(carried, carried.start);
  return absl::OkStatus();
}

// FNV-1a over the names and types, which are the same in every process.
uint64_t Session::StateFingerprint() const {
  std::string text = "weebill state 1";
  for (const graph::Variable& variable : model_->variables) {
    absl::StrAppend(&text, "\n", variable.name, " ", ToString(variable.type));
  }
  for (const CarriedInput& carried : carried_) {
    const TensorInfo& input =
        model_->entry_points[carrying_entry_].inputs[carried.input];
    absl::StrAppend(&text, "\ncarry ", input.name, " ",
                    ElementTypeName(input.type));
  }
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text)
    hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

std::vector<std::byte> Session::SaveState() const {
  std::vector<std::byte> state;
  Append(state, static_cast<int64_t>(StateFingerprint()));
  for (int i = 0; i < shared_.variables.size(); ++i) {
    const VariableStore::Contents contents = shared_.variables.Get(i);
    Append(state, contents ? static_cast<int64_t>(contents->size()) : kAbsent);
    if (contents) Append(state, *contents);
  }
  const Entry& carrying = entries_[carrying_entry_];
  for (const CarriedInput& carried : carried_) {
    const TensorView& tensor = carrying.inputs[carried.input];
    const bool is_set = carrying.has_input[carried.input];
    Append(state, is_set ? tensor.shape().rank() : kAbsent);
    if (!is_set) continue;
    for (const int64_t extent : tensor.shape()) Append(state, extent);
    Append(state,
           {static_cast<const std::byte*>(tensor.data()), UsedBytes(tensor)});
  }
  return state;
}

absl::Status Session::LoadState(std::span<const std::byte> state) {
  // This is no run, so a realtime executor may allocate for it.
  const absl::Cleanup refreeze = [this, frozen = shared_.buffers.frozen] {
    shared_.buffers.frozen = frozen;
  };
  shared_.buffers.frozen = false;

  WEEBILL_RETURN_IF_ERROR(KeepStarts());
  std::vector<memory::Buffer> buffers;
  std::vector<std::optional<TensorView>> tensors;
  WEEBILL_RETURN_IF_ERROR(Transact([&]() -> absl::Status {
    StateReader reader(state);
    WEEBILL_ASSIGN_OR_RETURN(const int64_t fingerprint, reader.Number());
    if (static_cast<uint64_t>(fingerprint) != StateFingerprint()) {
      return graph::Invalid(
          "the state was not saved from this model with these options");
    }
    for (int i = 0; i < shared_.variables.size(); ++i) {
      WEEBILL_ASSIGN_OR_RETURN(const VariableStore::Contents contents,
                               reader.Variable(model_->variables[i].type));
      WEEBILL_RETURN_IF_ERROR(shared_.variables.Set(i, contents));
    }
    for (const CarriedInput& carried : carried_) {
      WEEBILL_ASSIGN_OR_RETURN(
          tensors.emplace_back(),
          reader.Carried(
              model_->entry_points[carrying_entry_].inputs[carried.input],
              buffers.emplace_back(shared_.buffers)));
    }
    return reader.at_end() ? absl::OkStatus() : Damaged();
  }));
  for (size_t i = 0; i < carried_.size(); ++i) {
    carried_[i].loaded = std::move(buffers[i]);
    BindCarried(carried_[i], tensors[i]);
  }
  return absl::OkStatus();
}

}  // namespace weebill::engine
