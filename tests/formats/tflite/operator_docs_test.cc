// Writes docs/operators.md from the tables of lowerings, and fails when the
// committed page differs.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <utility>

#include "formats/tflite/file.h"
#include "formats/tflite/operator_table.h"

namespace weebill::formats::tflite {
namespace {

constexpr char kPage[] = "docs/operators.md";

constexpr char kIntroduction[] = R"(# TFLite operators

A model that uses an operator which is not listed here is refused, with a list of all such operators in it.
Where int8 is listed, legacy quantized uint8 works too.

"All" types are float16, float32, float64, complex64, bool, and signed and unsigned integers of 8 to 64 bits.
Tensors have rank 8 or less. int4 is for constants only. Strings, variants (tensor lists), bfloat16, float8,
complex128, int2, uint4 and weights in another file are not supported.

This page is generated from the tables in `formats/tflite/lowerings/`. To bring it up to date:

    WEEBILL_UPDATE_DOCS=1 build/release/tests/formats_test --gtest_filter='OperatorDocs.*'
)";

void WriteFamily(const Family& family, std::ostream& page) {
  std::set<std::string> rows;
  for (const Lowering& row : family.lowerings) {
    std::ostringstream line;
    line << "| `" << OperatorName(row.id) << "`"
         << (row.id.custom.empty() ? "" : " (custom)") << " | " << row.types
         << " | " << row.notes << (row.notes.empty() ? "|\n" : " |\n");
    rows.insert(line.str());
  }
  page << "\n## " << family.title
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
  page << "\n## Missing\n\nCustom operators other than those above are "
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

TEST(OperatorDocs, AreUpToDate) {
  std::ostringstream page;
  page << kIntroduction;
  for (const Family& family : Families()) WriteFamily(family, page);
  WriteMissing(page);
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
      EXPECT_FALSE(row.types.empty()) << OperatorName(row.id);
    }
  }
}

}  // namespace
}  // namespace weebill::formats::tflite
