#ifndef WEEBILL_FORMATS_NATIVE_OPERATOR_LIST_H_
#define WEEBILL_FORMATS_NATIVE_OPERATOR_LIST_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "flatbuffers/flatbuffers.h"
#include "graph/graph.h"

namespace weebill::formats::native {

// How one operator goes into a file and comes out. Its attributes are the root
// table of a flatbuffer. Without any, the last three members are null.
struct StoredOperator {
  std::string_view name;
  // Takes attributes that have passed `CheckAttributes`. Null if the build
  // leaves the operator out.
  std::shared_ptr<const graph::Operator> (*read)(const uint8_t* attributes);
  flatbuffers::Offset<void> (*write)(const graph::Node& node,
                                     flatbuffers::FlatBufferBuilder& builder);
  bool (*verify)(flatbuffers::Verifier& verifier);
  flatbuffers::TypeFunction fields;
};

// Null if a file cannot hold the operator. Also for those of ops/control/,
// which depend on the rest of the model.
const StoredOperator* FindStoredOperator(std::string_view name);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_OPERATOR_LIST_H_
