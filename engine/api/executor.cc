#include "weebill/executor.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/api/boundary.h"
#include "engine/run/session.h"

namespace weebill {
namespace {

using engine::Session;

// Calls `function` while holding the session's turn.
template <typename Function>
auto InTurn(const std::unique_ptr<Session>& session, const Function& function) {
  return engine::Guard([&]() -> decltype(function()) {
    if (!session) return graph::Invalid("the executor has been moved from");
    if (!session->turns().Enter()) {
      return absl::UnavailableError("the executor is busy with another call");
    }
    const absl::Cleanup leave = [&] {
      session->turns().Leave([&] { session->Trim(); });
    };

    return function();
  });
}

}  // namespace

Executor::Executor(std::unique_ptr<Session> session)
    : session_(std::move(session)) {}
Executor::Executor(Executor&&) noexcept = default;
Executor& Executor::operator=(Executor&&) noexcept = default;
Executor::~Executor() = default;

Status Executor::SelectEntryPoint(Key entry_point) {
  return InTurn(session_,
                [&] { return session_->SelectEntryPoint(entry_point); });
}

const EntryPoint& Executor::entry_point() const {
  return session_->entry_point();
}

Status Executor::SetInput(Key input, const TensorView& tensor) {
  return InTurn(session_, [&] { return session_->SetInput(input, tensor); });
}

Result<PictureTransform> Executor::SetPicture(Key input, const Picture& picture,
                                              const PictureOptions& options) {
  return InTurn(session_,
                [&] { return session_->SetPicture(input, picture, options); });
}

Status Executor::SetOutput(Key output, void* data, size_t bytes) {
  return InTurn(session_,
                [&] { return session_->SetOutput(output, data, bytes); });
}

Status Executor::Run() {
  return InTurn(session_, [&] { return session_->Run(); });
}

Result<TensorView> Executor::Output(Key output) const {
  return InTurn(session_, [&] { return session_->Output(output); });
}

Status Executor::Run(const std::vector<const TensorList*>& inputs,
                     std::vector<TensorList>& outputs) {
  return InTurn(session_, [&] { return session_->Run(inputs, outputs); });
}

void Executor::Cancel() {
  if (session_) session_->turns().Cancel();
}

Status Executor::ResetState() {
  return InTurn(session_, [&] { return session_->ResetState(); });
}

Result<std::vector<std::byte>> Executor::SaveState() const {
  return InTurn(session_, [&] {
    return absl::StatusOr<std::vector<std::byte>>(session_->SaveState());
  });
}

Status Executor::LoadState(std::span<const std::byte> state) {
  return InTurn(session_, [&] { return session_->LoadState(state); });
}

Status Executor::BindShapes() {
  return InTurn(session_, [&] { return session_->BindShapes(); });
}

Status Executor::Reserve(const InputShapes& largest) {
  return InTurn(session_, [&] { return session_->Reserve(largest); });
}

void Executor::Trim() {
  // A realtime run must never have to wait for one.
  if (session_ && !session_->realtime())
    session_->turns().RequestTrim([&] { session_->Trim(); });
}

Status Executor::SetBufferPolicy(const BufferPolicy& policy) {
  return InTurn(session_, [&] {
    session_->SetBufferPolicy(engine::FromPublic(policy));
    return absl::OkStatus();
  });
}

Result<MemoryUsage> Executor::MemoryUsage() const {
  return InTurn(session_, [&] {
    return absl::StatusOr<weebill::MemoryUsage>(session_->Usage());
  });
}

Result<MemoryPlan> Executor::MemoryPlan() const {
  return InTurn(session_, [&] {
    return absl::StatusOr<weebill::MemoryPlan>(session_->Plan());
  });
}

Status Executor::SetObserver(TensorObserver observer) {
  return InTurn(session_,
                [&] { return session_->SetObserver(std::move(observer)); });
}

Status Executor::StartProfiling(size_t max_events) {
  return InTurn(session_, [&] { return session_->StartProfiling(max_events); });
}

Result<Profile> Executor::StopProfiling() {
  return InTurn(session_, [&] { return session_->StopProfiling(); });
}

}  // namespace weebill
