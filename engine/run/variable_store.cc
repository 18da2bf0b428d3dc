#include "engine/run/variable_store.h"

#include <cstring>
#include <utility>

namespace weebill::engine {

VariableStore::VariableStore(size_t count, memory::BufferGroup& group) {
  slots_.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    slots_.push_back({{memory::Buffer(group)}, {memory::Buffer(group)}});
  }
}

VariableStore::Contents VariableStore::Get(int variable) const {
  const Slot& slot = slots_[variable];
  const Version& version = slot.written ? slot.pending : slot.committed;
  if (!version.bytes) return std::nullopt;
  return std::span(version.buffer.data(), *version.bytes);
}

absl::Status VariableStore::Set(int variable, Contents contents) {
  Slot& slot = slots_[variable];
  slot.written = true;
  slot.pending.bytes.reset();
  if (!contents) return absl::OkStatus();
  WEEBILL_RETURN_IF_ERROR(slot.pending.buffer.Request(contents->size()));
  std::copy(contents->begin(), contents->end(), slot.pending.buffer.data());
  slot.pending.bytes = contents->size();
  return absl::OkStatus();
}

void VariableStore::Read(int variable, const ops::Tensor& into) const {
  const Contents contents = Get(variable);
  if (contents && contents->size() == into.bytes()) {
    std::memcpy(into.data, contents->data(), contents->size());
  } else {
    FillWithZero(into);
  }
}

void VariableStore::Commit() {
  for (Slot& slot : slots_) {
    if (std::exchange(slot.written, false))
      std::swap(slot.committed, slot.pending);
  }
}

void VariableStore::Rollback() {
  for (Slot& slot : slots_) slot.written = false;
}

absl::Status VariableStore::Reserve(int variable, size_t bytes) {
  Slot& slot = slots_[variable];
  if (!slot.committed.bytes) {
    WEEBILL_RETURN_IF_ERROR(slot.committed.buffer.Reserve(bytes));
  }
  return slot.pending.buffer.Reserve(bytes);
}

size_t VariableStore::capacity() const {
  size_t bytes = 0;
  for (const Slot& slot : slots_) {
    bytes += slot.committed.buffer.capacity() + slot.pending.buffer.capacity();
  }
  return bytes;
}

void FillWithZero(const ops::Tensor& tensor) {
  const int64_t zero = tensor.encoding->zero_point();
  const size_t size = graph::ElementSize(tensor.element());
  const size_t bytes = tensor.bytes();
  if (zero == 0 || size == 1) {
    std::memset(tensor.data, static_cast<int>(zero), bytes);
    return;
  }
  for (size_t at = 0; at < bytes; at += size) {
    std::memcpy(tensor.as<std::byte>() + at, &zero, size);  // Little-endian.
  }
}

}  // namespace weebill::engine
