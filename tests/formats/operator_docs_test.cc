// Writes docs/operators.md from the tables of lowerings, and fails when the
// committed page differs.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "formats/onnx/operator_table.h"
#include "formats/tflite/file.h"
#include "formats/tflite/operator_table.h"

namespace weebill::formats::tflite {
namespace {

constexpr char kPage[] = "docs/operators.md";

constexpr char kIntroduction[] = R"(# Operators

A [TFLite](#tflite) or [ONNX](#onnx) model that uses an operator which is not listed here is refused, with a list of
all such operators in it. Tensors have rank 8 or less. TOSA 1.0 is read by whole profiles and extensions, which
[tosa.md](tosa.md) lists.

This page is generated from the tables in `formats/*/lowerings/`. To bring it up to date:

    WEEBILL_UPDATE_DOCS=1 build/release/tests/formats_test --gtest_filter='OperatorDocs.*'

## TFLite

Where int8 is listed, legacy quantized uint8 works too. "All" types are float16, float32, float64, complex64, bool,
and signed and unsigned integers of 8 to 64 bits. int4 is for constants only. Strings, variants (tensor lists),
bfloat16, float8, complex128, int2, uint4 and weights in another file are not supported.
)";

constexpr char kOnnxLimits[] = R"(
- **Types.** float16 stays float16 at the inputs and outputs, and is computed as float32 inside. bfloat16, int4 and
  uint4 are for constants only. Strings, maps, optionals, complex128, floats of 8 bits or fewer, int2 and uint2 are not
  supported. A sequence is no input or output, and its length and the positions in it must be known at load.
- **Dimensions.** A named dimension is dynamic. Axes with one name must have one size where the graph matches them
  up, as `Add` does, and may differ elsewhere. An input of unknown rank needs a shape at load. Sizes that are computed
  in floats are taken to be exact, as they are below 2^24.
- **Initializers** that are also listed as inputs are constants, unless they are given a shape or a value at load.
- **Functions** in the model are written out at each call. A graph cannot be passed to one as an attribute.
- **External data** needs the model to be loaded by its path. With links followed, the data must lie in or below the
  model's folder. If the model is itself a link, as in Hugging Face's cache, the folder of its target counts too.
)";

void WriteFamily(const Family& family, std::ostream& page) {
  std::set<std::string> rows;
  for (const Lowering& row : family.lowerings) {
    EXPECT_FALSE(row.types.view().empty()) << OperatorName(row.id);
    std::ostringstream line;
    line << "| `" << OperatorName(row.id) << "`"
         << (row.id.custom.empty() ? "" : " (custom)") << " | "
         << row.types.view() << " | " << row.notes.view()
         << (row.notes.view().empty() ? "|\n" : " |\n");
    rows.insert(line.str());
  }
  page << "\n### " << family.title.view()
       << "\n\n| operator | types | notes |\n| --- | --- | --- |\n";
  for (const std::string& row : rows) page << row;
}

void WriteMissing(std::ostream& page) {
  std::set<std::string> plain;
  std::set<std::string> stablehlo;
  for (const Builtin builtin : fb::EnumValuesBuiltinOperator()) {
    const bool is_operator =
        builtin != Builtin::CUSTOM && builtin != Builtin::DELEGATE &&
        builtin != Builtin::PLACEHOLDER_FOR_GREATER_OP_CODES;
    if (!is_operator || FindLowering(builtin) != nullptr) continue;
    const std::string name = OperatorName(builtin);
    (name.starts_with("STABLEHLO_") ? stablehlo : plain).insert(name);
  }
  page << "\n### Missing\n\nCustom operators other than those above are "
          "missing, TensorFlow's own (`Flex...`) among them. So are these "
          "builtins:\n";
  for (const auto* names : {&plain, &stablehlo}) {
    const char* separator = "\n- ";
    for (const std::string& name : *names) {
      page << std::exchange(separator, ", ") << "`" << name << "`";
    }
  }
  page << "\n";
}

// Such as "`Scan` (9)".
std::string OnnxEntry(std::string_view name) {
  constexpr int kOldestPromised = 7;
  const auto rows = onnx::FindLowerings(name);
  onnx::Opsets all = rows[0]->opsets;
  for (const onnx::Lowering* row : rows) {
    all = {std::min(all.first, row->opsets.first),
           std::max(all.last, row->opsets.last)};
  }
  std::ostringstream entry;
  entry << "`" << name << "`";
  if (all.last < onnx::kNewestOpset && all.last != all.first) {
    entry << " (" << all.first << " to " << all.last << ")";
  } else if (all.first > kOldestPromised) {
    entry << " (" << all.first << ")";
  }
  return entry.str();
}

void WriteOnnx(std::ostream& page) {
  page << "\n## ONNX\n\nOpsets 7 to " << onnx::kNewestOpset
       << " are read, each with its own semantics. A model with an unknown "
          "domain or "
          "attribute is refused too.\n"
       << kOnnxLimits
       << "\nA number after an operator is its first opset.\n\n"
          "| family | operators |\n| --- | --- |\n";
  std::map<std::string_view, std::string_view> notes;
  for (const onnx::Family& family : onnx::Families()) {
    std::set<std::string_view> names;
    for (const onnx::Lowering& row : family.lowerings) {
      names.insert(row.name);
      if (!row.notes.view().empty()) notes[row.name] = row.notes.view();
    }
    page << "| " << family.title.view();
    const char* separator = " | ";
    for (const std::string_view name : names) {
      page << std::exchange(separator, ", ") << OnnxEntry(name);
    }
    page << " |\n";
  }
  // Operators with the same note share a row.
  std::map<std::string_view, std::string> sharing;
  for (const auto& [name, text] : notes) {
    std::string& names = sharing[text];
    names.append(names.empty() ? "`" : ", `").append(name).append("`");
  }
  std::set<std::string> rows;
  for (const auto& [text, names] : sharing) {
    rows.insert("| " + names + " | " + std::string(text) + " |\n");
  }
  page << "\n| operators | notes |\n| --- | --- |\n";
  for (const std::string& row : rows) page << row;
}

TEST(OperatorDocs, AreUpToDate) {
  if (DocText("kept").view().empty()) GTEST_SKIP() << "This build has no text.";
  std::ostringstream page;
  page << kIntroduction;
  for (const Family& family : Families()) WriteFamily(family, page);
  WriteMissing(page);
  WriteOnnx(page);
  if (std::getenv("WEEBILL_UPDATE_DOCS") != nullptr) {
    std::ofstream(kPage) << page.str();
  }
  std::ostringstream committed;
  committed << std::ifstream(kPage).rdbuf();
  EXPECT_EQ(committed.str(), page.str())
      << "Run this test from the project's root with WEEBILL_UPDATE_DOCS=1.";
}

TEST(OperatorDocs, EachOperatorHasOneRow) {
  for (const Family& family : Families()) {
    for (const Lowering& row : family.lowerings) {
      EXPECT_EQ(FindLowering(row.id), &row) << OperatorName(row.id);
    }
  }
}

TEST(OperatorDocs, EachOnnxOperatorHasOneRowForAnOpset) {
  for (const onnx::Family& family : onnx::Families()) {
    for (const onnx::Lowering& row : family.lowerings) {
      for (const onnx::Lowering* other : onnx::FindLowerings(row.name)) {
        EXPECT_TRUE(other == &row || other->opsets.last < row.opsets.first ||
                    other->opsets.first > row.opsets.last)
            << row.name;
      }
    }
  }
}

}  // namespace
}  // namespace weebill::formats::tflite
