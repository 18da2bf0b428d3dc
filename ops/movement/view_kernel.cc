#include "ops/movement/view_kernel.h"

#include <utility>

#include "ops/kernels/movement/strided_copy.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

static_assert(StridedCopy::kMaxAxes >= kMaxRank);

class ViewKernel final : public Kernel {
 public:
  ViewKernel(Isa isa, ViewRule rule, std::optional<graph::Dim> view_offset)
      : microkernel_(ChooseRow(TransposeMicrokernels(), isa)),
        rule_(std::move(rule)),
        view_offset_(std::move(view_offset)) {}

  std::string_view name() const override { return microkernel_.name; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }
  Aliasing aliasing() const override { return {.view_offset = view_offset_}; }

  Steps Plan(const PlanContext& in) const override {
    const Extents shape = in.output().shape;
    const int64_t size = ElementSize(in.output().element());
    const StridedView view = rule_(in);
    std::array<CopyAxis, kMaxRank> axes;
    int64_t to_stride = size;
    for (size_t axis = shape.size(); axis-- > 0;) {
      axes[axis] = {shape[axis], view.strides[axis] * size, to_stride};
      to_stride *= shape[axis];
    }
    auto& geometry = in.NewGeometry<Geometry>();
    geometry.offset = view.offset * size;
    geometry.copy.Plan({axes.data(), shape.size()}, size);
    return Step{geometry.copy.tiles(), geometry.copy.cost()};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<Geometry>();
    geometry.copy.Run(microkernel_,
                      in.input(0).as<std::byte>() + geometry.offset,
                      in.output().as<std::byte>(), tiles.begin, tiles.end);
    return absl::OkStatus();
  }

 private:
  struct Geometry {
    int64_t offset;
    StridedCopy copy;
  };

  const TransposeMicrokernel& microkernel_;
  ViewRule rule_;
  std::optional<graph::Dim> view_offset_;
};

}  // namespace

std::unique_ptr<Kernel> MakeViewKernel(const PrepareContext& in, ViewRule rule,
                                       std::optional<graph::Dim> view_offset) {
  if (in.wants_reference() || in.type(0).element == ElementType::kInt4) {
    return MakeSerialKernel([rule = std::move(rule)](const RunContext& run) {
      reference::CopyView(run.input(0), rule(run), run.output());
      return absl::OkStatus();
    });
  }
  return std::make_unique<ViewKernel>(in.isa(), std::move(rule),
                                      std::move(view_offset));
}

}  // namespace weebill::ops
