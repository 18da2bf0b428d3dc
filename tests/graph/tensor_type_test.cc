#include "graph/tensor_type.h"

#include <cmath>
#include <string>

#include "gmock/gmock.h"

namespace weebill::graph {
namespace {

using ::testing::HasSubstr;

std::string Complaint(const TensorType& type) {
  return std::string(Validate(type).message());
}

TensorType Quantized(Quantization quantization) {
  return {{ElementType::kInt8,
           std::make_shared<Quantization>(std::move(quantization))},
          {2, 4}};
}

TEST(TensorTypeTest, RefusesImpossibleShapes) {
  EXPECT_EQ(Complaint({ElementType::kFloat32, {0, Dim::Symbol(0, "n")}}), "");
  EXPECT_THAT(Complaint({ElementType::kFloat32, {2, -1}}),
              HasSubstr("negative"));
  EXPECT_THAT(Complaint({ElementType::kFloat32, Shape(9, 1)}),
              HasSubstr("rank is 9"));
  EXPECT_THAT(
      Complaint({ElementType::kFloat32, {0, 1 << 30, 1 << 30, 1 << 30}}),
      HasSubstr("more than"));
}

TEST(TensorTypeTest, RefusesUnusableQuantization) {
  EXPECT_EQ(Complaint(Quantized({{1, 2}, {0, 0}})), "");
  EXPECT_EQ(Complaint(Quantized({{1, 2, 3, 4}, {0, 0, 0, 0}, 0, 2})), "");
  for (const float scale : {0.0F, -1.0F, INFINITY, NAN}) {
    EXPECT_THAT(Complaint(Quantized({{scale}, {0}})),
                HasSubstr("positive and finite"));
  }
  EXPECT_THAT(Complaint(Quantized({{1}, {128}})),
              HasSubstr("zero point is 128"));
  EXPECT_THAT(Complaint(Quantized({{1, 2}, {0, 0}, 1})),
              HasSubstr("needs 1 or 4"));
  EXPECT_THAT(Complaint(Quantized({{1, 2}, {0, 0}, 2})), HasSubstr("axis 2"));
  EXPECT_THAT(Complaint(Quantized({{1, 2}, {0, 0}, 0, 3})),
              HasSubstr("blocks of 3"));
}

}  // namespace
}  // namespace weebill::graph
