#ifndef WEEBILL_ENGINE_CUSTOM_REGISTRY_H_
#define WEEBILL_ENGINE_CUSTOM_REGISTRY_H_

#include <span>
#include <string_view>
#include <vector>

#include "ops/custom/custom.h"
#include "weebill/custom_operator.h"

namespace weebill::engine {

// The custom operators in a load's options, which it borrows.
class Registry final : public ops::CustomRegistry {
 public:
  Registry() = default;
  explicit Registry(std::span<const CustomOperator> operators)
      : operators_(operators) {}

  // That each has both functions, and a name of its own.
  absl::Status Validate() const;

  bool Has(std::string_view name) const override {
    return Find(name) != nullptr;
  }
  absl::StatusOr<std::vector<ops::CustomResult>> AskShapeRule(
      const schema::CustomT& attrs, const graph::NodeView& in) const override;

  // The kernel keeps a copy of the functions.
  ops::KernelOr Prepare(const schema::CustomT& attrs,
                        const graph::NodeView& in) const;

 private:
  const CustomOperator* Find(std::string_view name) const;

  std::span<const CustomOperator> operators_;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_CUSTOM_REGISTRY_H_
