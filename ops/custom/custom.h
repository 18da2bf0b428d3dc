#ifndef WEEBILL_OPS_CUSTOM_CUSTOM_H_
#define WEEBILL_OPS_CUSTOM_CUSTOM_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/graph_builder.h"
#include "schema/ops/custom_generated.h"

namespace weebill::ops {

// A node whose operator the app supplies. It holds the operator's name and what
// the shape rule said at load, but no function, so a file can store it. The
// engine finds the functions by that name.
struct Custom {
  static constexpr std::string_view kName = "Custom";
  static constexpr bool kRunByEngine = true;
  static constexpr int kMaxTensors = 32;

  schema::CustomT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
};

struct CustomAttribute {
  std::string name;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::string text;
};

void AddAttribute(const CustomAttribute& attribute, schema::CustomT& attrs);
// Of a node that `Infer` has accepted, or whose attributes were added as above.
std::vector<CustomAttribute> AttributesOf(const schema::CustomT& attrs);

// What a shape rule says of an output at load.
struct CustomResult {
  ElementType element;
  std::vector<std::optional<Dim>>
      extents;  // Nothing where only a run can tell.
};

// The app's operators, as readers see them.
class CustomRegistry {
 public:
  virtual bool Has(std::string_view name) const = 0;
  virtual absl::StatusOr<std::vector<CustomResult>> AskShapeRule(
      const schema::CustomT& attrs, const NodeView& in) const = 0;

 protected:
  ~CustomRegistry() = default;
};

// A null registry has none.
inline bool IsRegistered(const CustomRegistry* registry,
                         std::string_view name) {
  return registry != nullptr && registry->Has(name);
}

// Ends an error about operators that an app could supply.
inline constexpr std::string_view kCustomOperatorHint =
    "; an app can register a custom operator, in its load options";

// Adds the nodes for one use of a registered operator. `attrs` has its name,
// options and attributes, and the scales if any tensor has one.
absl::StatusOr<ValueIds> AddCustom(GraphBuilder& builder,
                                   const CustomRegistry& registry,
                                   schema::CustomT attrs,
                                   const ValueIds& inputs, int output_count);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_CUSTOM_CUSTOM_H_
