#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "ops/product/conv.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

// Light convolutions of all kinds, with residuals from outside the chain. If
// `keep_all`, every image is an output too, so that none can be joined.
class RandomChain {
 public:
  RandomChain(Net& net, unsigned seed, bool quantized)
      : net_(net), random_(seed), quantized_(quantized) {}

  ValueIds Build(bool keep_all) {
    ValueIds images = {AddInput(net_.builder(), NewEncoding(),
                                {kDynamic, kDynamic, kDynamic, 3})};
    for (int i = Below(6) + 2; i > 0; --i)
      images.push_back(NewConv(images.back(), images[0]));
    std::reverse(images.begin(), images.end());
    images.resize(keep_all ? images.size() : 1);
    return images;
  }

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  graph::Encoding NewEncoding() {
    return quantized_ ? graph::PerTensor(graph::ElementType::kInt8, 0.05F,
                                         Below(40) - 20)
                      : graph::Encoding();
  }

  schema::Window NewWindow(bool plain) {
    if (plain) return {1, 1, schema::Padding::kSameUpper, 0, 0};
    return {Below(4) == 0 ? Below(3) + 1 : 1, Below(2) + 1,
            static_cast<schema::Padding>(Below(3)), Below(6), Below(6)};
  }

  ValueId NewConv(ValueId x, ValueId input) {
    const auto channels = static_cast<int>(net_.shape(x)[3].value());
    const bool depthwise = Below(2) == 0;
    const int taps = depthwise || channels == 3 ? Below(4) + 1 : 1;
    const int outputs = depthwise       ? channels
                        : Below(3) == 0 ? 3
                                        : 32 * (Below(4) + 1);
    ops::Conv conv;
    const bool plain = Below(2) == 0;
    conv.attrs.height = NewWindow(plain);
    conv.attrs.width = NewWindow(plain);
    conv.attrs.groups = depthwise ? channels : 1;
    const graph::Encoding encoding =
        quantized_ ? graph::PerTensor(graph::ElementType::kInt8, 0.002F, 0)
                   : graph::Encoding();
    const ValueId weights = AddConstant(
        net_.builder(),
        RandomArray(encoding.element,
                    {outputs, taps, taps, channels / conv.attrs.groups},
                    random_),
        encoding.quantization);
    const ValueId y = net_.builder()
                          .Add(conv, {x, weights}, {.result = NewEncoding()})
                          .value();
    if (net_.shape(y) == net_.shape(input)) return net_.Add(y, input);
    return Below(2) == 0 ? y : net_.Unary(schema::UnaryFunction::kHardSwish, y);
  }

  Net& net_;
  std::mt19937 random_;
  bool quantized_;
};

TEST(ChainTest, GivesTheBytesOfItsMembersRunOneByOne) {
  int chains = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const bool quantized = seed % 2 == 1;
    const auto model = [&](bool keep_all) {
      return NewModel([&](Net& net) {
        return RandomChain(net, seed, quantized).Build(keep_all);
      });
    };
    const auto count_chains = [](const Model& built) {
      return std::ranges::count_if(
          OperatorsOf(built),
          [](const std::string& op) { return op.starts_with("Chain"); });
    };
    const Model joined = model(false);
    const Model apart = model(true);
    chains += static_cast<int>(count_chains(joined));
    ASSERT_EQ(count_chains(apart), 0);

    Executor plain = *apart.NewExecutor();
    Executor chained =
        *joined.NewExecutor({.threads = static_cast<int>(seed % 3) + 1});
    std::mt19937 random(seed);
    // The wide images take several bands.
    for (const std::vector<int64_t>& shape :
         std::vector<std::vector<int64_t>>{{1, 29, quantized ? 400 : 130, 3},
                                           {3, 9, 7, 3},
                                           {1, 1, 1, 3},
                                           {1, 0, 4, 3},
                                           {2, 5, 0, 3}}) {
      const Array input = RandomArray(
          quantized ? graph::ElementType::kInt8 : graph::ElementType::kFloat32,
          shape, random);
      const Result<std::vector<Array>> outputs = test::Run(chained, {input});
      ASSERT_THAT(outputs, IsOk());
      EXPECT_TRUE((*outputs)[0] == (*test::Run(plain, {input}))[0])
          << graph::ToString(shape);
    }
  }
  EXPECT_GE(chains, 60);
}

}  // namespace
}  // namespace weebill::test
