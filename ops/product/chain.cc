// Each member keeps its own kernel, which sees a band of rows as a small image.

#include "ops/product/chain.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "memory/block.h"
#include "ops/lone_node.h"
#include "ops/product/conv.h"
#include "ops/product/operands.h"
#include "ops/product/tiling.h"
#include "ops/window.h"

namespace weebill::ops {
namespace {

// The rows in flight, which with the weights should fit the second cache.
constexpr int64_t kBandBytes = 256 << 10;
// A tile recomputes the rows that it shares with the one above, so a thread
// gets a second tile, which others may take, only if both are this tall.
constexpr int64_t kLeastSpareTileRows = 24;
// In nanoseconds. A longer tile would hold up a cancellation.
constexpr int64_t kMostChainTileCost = 10'000'000;
constexpr size_t kPastAnyMemoryLimit = size_t{1} << 52;

struct Member {
  std::unique_ptr<Kernel> kernel;
  schema::Window window;  // Along the height.
  int64_t taps;
  Encoding result;
  int64_t channels;
  // Its input `i`, from 1 on, is the chain's input `input_offset + i`.
  int input_offset;
  int input_count;
  // Bit `i` is set if input `i` has the result's shape, as a residual has.
  uint32_t banded_inputs = 0;

  int64_t reach() const { return (taps - 1) * window.dilation() + 1; }
};

struct RowRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// The chain's input, and then each member's result.
struct Level {
  int64_t height;
  int64_t width;
  int64_t channels;
  int64_t row_bytes;
  int64_t pad;        // Of the member that reads it.
  int64_t most_rows;  // In one band.
  size_t offset;      // Of an intermediate's rows, in a thread's scratch.
};

struct ChainGeometry {
  std::array<Level, Chain::kMaxMembers + 1> levels;
  int64_t lines;  // Of all the output's images.
  int64_t tiles;
  // A thread's scratch has the rows, and then these two for the member at work.
  size_t member_geometry;
  size_t member_scratch;
  size_t member_scratch_bytes;
};

// One member's arguments for one band. It points into itself.
class Band {
 public:
  // `from` is the level that the member reads, and the next is what it writes.
  Band(const Member& member, const BoundNode& chain, const Level* from,
       int64_t input_rows, int64_t output_rows, int64_t pad, void* geometry)
      : input_shape_{1, input_rows, from[0].width, from[0].channels},
        output_shape_{1, output_rows, from[1].width, from[1].channels},
        pad_(pad),
        output_{nullptr, output_shape_, &member.result} {
    for (int i = 1; i < member.input_count; ++i) {
      const Tensor* whole = chain.inputs[member.input_offset + i];
      inputs_[i] = whole;
      if ((member.banded_inputs >> i & 1) == 0) continue;
      bands_[i] = *whole;
      inputs_[i] = &bands_[i];
    }
    // All of a chain's images have one element type, and kernels took their
    // scales when they were prepared.
    bands_[0] = {nullptr, input_shape_, chain.input(0).encoding};
    inputs_[0] = bands_.data();
    node_ = {std::span(inputs_).first(member.input_count),
             {&outputs_, 1},
             {&pad_, 1},
             geometry};
  }
  Band(const Band&) = delete;
  Band& operator=(const Band&) = delete;

  const BoundNode& node() const { return node_; }

  // `pixel` is where the band starts in the member's whole result.
  void Point(const Member& member, const Encoding& source, std::byte* input,
             std::byte* output, int64_t pixel) {
    bands_[0] = {input, input_shape_, &source};
    output_.data = output;
    for (int i = 1; i < member.input_count; ++i) {
      if ((member.banded_inputs >> i & 1) == 0) continue;
      Tensor& band = bands_[i];
      band.data = band.as<std::byte>() +
                  pixel * band.shape[3] * ElementSize(band.element());
      band.shape = output_shape_;
    }
  }

 private:
  std::array<int64_t, 4> input_shape_;
  std::array<int64_t, 4> output_shape_;
  int64_t pad_;
  Tensor output_;
  const Tensor* outputs_ = &output_;
  std::array<Tensor, Chain::kMaxMemberInputs> bands_;
  std::array<const Tensor*, Chain::kMaxMemberInputs> inputs_;
  BoundNode node_;
};

class ChainKernel final : public Kernel {
 public:
  explicit ChainKernel(std::vector<Member> members)
      : members_(std::move(members)) {
    for (const Member& member : members_) {
      name_.append(name_.empty() ? "" : ", ").append(member.kernel->name());
      member_geometry_bytes_ =
          std::max(member_geometry_bytes_,
                   memory::AlignUp(member.kernel->geometry_bytes()));
    }
  }

  std::string_view name() const override { return name_; }

  // Members are planned in the space after the chain's own geometry.
  size_t geometry_bytes() const override {
    return memory::AlignUp(sizeof(ChainGeometry)) + member_geometry_bytes_;
  }

  bool ReadsInput(int input) const override {
    for (const Member& member : members_) {
      const int own = input - member.input_offset;
      if (own > 0 && own < member.input_count)
        return member.kernel->ReadsInput(own);
    }
    return true;
  }

  Steps Plan(const PlanContext& in) const override {
    // No tensor stands for an image between members, so nothing else bounds it.
    for (int m = 0; m < last(); ++m) {
      const std::array image = {in.dims[2 * m], in.dims[2 * m + 1],
                                members_[m].channels};
      if (!graph::WithinLimits(image)) {
        return Step{.scratch_per_thread = kPastAnyMemoryLimit};
      }
    }
    auto& g = in.NewGeometry<ChainGeometry>();
    SizeLevels(in, g);
    void* geometry = static_cast<std::byte*>(in.geometry_storage) +
                     memory::AlignUp(sizeof(g));
    g.member_scratch_bytes = 0;
    double cost = 0;
    for (int m = 0; m < last(); ++m) {
      const Level* from = &g.levels[m];
      if (from[1].most_rows * from[1].width == 0) continue;
      // The tallest band needs the most scratch, and more with padding than
      // without.
      const int64_t pad = from[0].height == from[1].height ? from->pad : 1;
      const Band band(members_[m], in, from, from[0].most_rows,
                      from[1].most_rows, pad, geometry);
      const Steps steps = members_[m].kernel->Plan({band.node()});
      const double bands = static_cast<double>(in.output().shape[0]) *
                           from[1].height / from[1].most_rows;
      g.member_scratch_bytes =
          std::max(g.member_scratch_bytes, ScratchBytes(steps));
      for (int s = 0; s < steps.count; ++s) {
        cost += bands * static_cast<double>(steps.steps[s].cost);
      }
    }
    const auto total = static_cast<int64_t>(std::min(cost, 1e15));
    g.lines = in.output().shape[0] * in.output().shape[1];
    const int64_t each =
        in.threads > 1 && g.lines >= 2 * kLeastSpareTileRows * in.threads ? 2
                                                                          : 1;
    g.tiles = std::min(
        g.lines,
        in.threads * std::max(each, total / (in.threads * kMostChainTileCost)));
    g.member_scratch = g.member_geometry + member_geometry_bytes_;
    return Step{g.tiles, total, g.member_scratch + g.member_scratch_bytes};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<ChainGeometry>();
    const auto line_of = [&](int64_t tile) {
      return tile * (g.lines / g.tiles) + std::min(tile, g.lines % g.tiles);
    };
    absl::Status status;
    const int64_t first = line_of(tiles.begin);
    ForEachBlock(first, line_of(tiles.end) - first, g.levels[last()].height,
                 [&](int64_t image, int64_t row, int64_t count) {
                   status.Update(RunRows(in, image, {row, row + count}));
                 });
    return status;
  }

 private:
  using Ranges = std::array<RowRange, Chain::kMaxMembers + 1>;

  int last() const { return static_cast<int>(members_.size()); }

  // Fills in the levels, with the tallest band that keeps to `kBandBytes`.
  void SizeLevels(const PlanContext& in, ChainGeometry& g) const {
    const Tensor& image = in.input(0);
    const auto size = static_cast<int64_t>(ElementSize(image.element()));
    g.levels[0] = {image.shape[1], image.shape[2], image.shape[3]};
    for (int m = 0; m < last(); ++m) {
      g.levels[m + 1] = {in.dims[2 * m], in.dims[2 * m + 1],
                         members_[m].channels};
      g.levels[m].pad = PadBefore(members_[m].window, g.levels[m].height,
                                  g.levels[m + 1].height, members_[m].taps);
    }
    for (int i = 0; i <= last(); ++i) {
      g.levels[i].row_bytes = g.levels[i].width * g.levels[i].channels * size;
    }
    const auto bytes_for = [&](int64_t rows) {
      size_t bytes = 0;
      g.levels[last()].most_rows = rows;
      for (int m = last() - 1; m >= 0; --m) {
        Level& level = g.levels[m];
        rows = std::min(
            (rows - 1) * members_[m].window.stride() + members_[m].reach(),
            level.height);
        level.most_rows = rows = std::max<int64_t>(rows, 0);
        level.offset = bytes;
        if (m > 0) bytes += memory::AlignUp(rows * level.row_bytes);
      }
      return static_cast<int64_t>(bytes);
    };
    // The bytes grow evenly with the rows, until a band spans the image.
    const int64_t for_one = bytes_for(1);
    const int64_t for_each_more = std::max<int64_t>(bytes_for(2) - for_one, 1);
    int64_t rows =
        std::max<int64_t>(1 + (kBandBytes - for_one) / for_each_more, 1);
    // Depthwise kernels make two lines at a time.
    rows = (rows + 1) / 2 * 2;
    g.member_geometry = bytes_for(std::min(rows, g.levels[last()].height));
  }

  // The rows of member `m`'s input that lie under these rows of its result.
  RowRange RowsUnder(const ChainGeometry& g, int m, RowRange rows) const {
    if (rows.size() == 0) return {};
    const Level& level = g.levels[m];
    const int64_t stride = members_[m].window.stride();
    const auto inside = [&](int64_t row) {
      return std::clamp<int64_t>(row - level.pad, 0, level.height);
    };
    return {inside(rows.begin * stride),
            inside((rows.end - 1) * stride + members_[m].reach())};
  }

  absl::Status RunRows(const RunContext& in, int64_t image,
                       RowRange rows) const {
    const auto& g = in.geometry<ChainGeometry>();
    // The rows that each level's memory holds. The two ends hold all.
    Ranges resident = {};
    while (rows.size() > 0) {
      // Works out from the end which rows are new, and then makes them.
      Ranges fresh = {};
      const int64_t count = std::min(rows.size(), g.levels[last()].most_rows);
      fresh[last()] = {rows.begin, rows.begin + count};
      rows.begin += count;
      for (int i = last() - 1; i > 0 && fresh[i + 1].size() > 0; --i) {
        fresh[i] = Slide(RowsOf(in, image, i), g.levels[i].row_bytes,
                         RowsUnder(g, i, fresh[i + 1]), resident[i]);
      }
      for (int m = 0; m < last(); ++m) {
        if (fresh[m + 1].size() * g.levels[m + 1].width == 0) continue;
        WEEBILL_RETURN_IF_ERROR(
            RunMember(in, image, m, fresh[m + 1], resident));
      }
    }
    return absl::OkStatus();
  }

  // Moves the rows that are still needed to the front. Returns the others.
  static RowRange Slide(std::byte* memory, int64_t row_bytes, RowRange needed,
                        RowRange& resident) {
    const int64_t kept = std::max<int64_t>(resident.end - needed.begin, 0);
    if (kept > 0 && needed.begin > resident.begin) {
      std::memmove(memory, memory + (needed.begin - resident.begin) * row_bytes,
                   kept * row_bytes);
    }
    resident = needed;
    return {needed.begin + kept, needed.end};
  }

  // Where a level's resident rows start.
  std::byte* RowsOf(const RunContext& in, int64_t image, int index) const {
    const Level& level = in.geometry<ChainGeometry>().levels[index];
    if (index > 0 && index < last())
      return static_cast<std::byte*>(in.scratch) + level.offset;
    return (index == 0 ? in.input(0) : in.output()).as<std::byte>() +
           image * level.height * level.row_bytes;
  }

  absl::Status RunMember(const RunContext& in, int64_t image, int m,
                         RowRange rows, const Ranges& resident) const {
    const auto& g = in.geometry<ChainGeometry>();
    const Member& member = members_[m];
    const Level* from = &g.levels[m];
    const RowRange under = RowsUnder(g, m, rows);
    const int64_t pad = std::max<int64_t>(
        under.begin - (rows.begin * member.window.stride() - from->pad), 0);
    auto* scratch = static_cast<std::byte*>(in.scratch);
    Band band(member, in, from, under.size(), rows.size(), pad,
              scratch + g.member_geometry);
    band.Point(member, m == 0 ? *in.input(0).encoding : members_[m - 1].result,
               RowsOf(in, image, m) +
                   (under.begin - resident[m].begin) * from[0].row_bytes,
               RowsOf(in, image, m + 1) +
                   (rows.begin - resident[m + 1].begin) * from[1].row_bytes,
               (image * from[1].height + rows.begin) * from[1].width);

    const Steps steps = member.kernel->Plan({band.node()});
    if (ScratchBytes(steps) > g.member_scratch_bytes) {
      return absl::InternalError("a band needs more scratch than was planned");
    }
    return RunSteps(*member.kernel, band.node(), steps,
                    scratch + g.member_scratch, in.stopper);
  }

  std::vector<Member> members_;
  std::string name_;
  size_t member_geometry_bytes_ = 0;
};

}  // namespace

graph::Node Chain::MakeNode(std::vector<graph::Node> members, Dims extents) {
  graph::Node node = {.name = members[0].name,
                      .inputs = {members[0].inputs[0]}};
  for (const graph::Node& member : members) {
    node.inputs.insert(node.inputs.end(), member.inputs.begin() + 1,
                       member.inputs.end());
  }
  node.dims = std::move(extents);
  node.op = MakeOp(Chain{std::move(members)});
  return node;
}

absl::StatusOr<TensorTypes> Chain::Infer(InferContext& in) const {
  // The members were checked as nodes of their own.
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(2 * static_cast<int>(members.size())));
  return TensorTypes{in.graph().values[members.back().outputs[0]].type};
}

KernelOr Chain::Prepare(const PrepareContext& in) const {
  std::vector<Member> prepared;
  int input_offset = 0;
  for (const graph::Node& node : members) {
    const PrepareContext own = in.For(node);
    const Conv& conv = *As<Conv>(node);
    Member& member = prepared.emplace_back(
        Member{.window = conv.attrs.height,
               .taps = own.shape(kProductWeights)[1].value(),
               .result = own.output_type().encoding(),
               .channels = own.output_type().shape[3].value(),
               .input_offset = input_offset,
               .input_count = own.input_count()});
    WEEBILL_ASSIGN_OR_RETURN(member.kernel, conv.Prepare(own));
    for (const EpilogueStage& stage : conv.epilogue.stages) {
      if (stage.operand == EpilogueStage::Operand::kPerElement) {
        member.banded_inputs |= 1U << stage.operand_input;
      }
    }
    input_offset += own.input_count() - 1;
  }
  return std::make_unique<ChainKernel>(std::move(prepared));
}

}  // namespace weebill::ops
