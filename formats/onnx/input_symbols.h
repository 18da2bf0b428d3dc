#ifndef WEEBILL_FORMATS_ONNX_INPUT_SYMBOLS_H_
#define WEEBILL_FORMATS_ONNX_INPUT_SYMBOLS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "ops/graph_builder.h"

namespace weebill::formats::onnx {

// Gives symbols to the named dimensions of a model's inputs.
//
// Exporters put one name on axes of different sizes, such as "sequence" on both
// the new tokens and the mask of a decoder, and ONNX Runtime does not mind. So
// axes share a symbol only if they share a name and the graph matches them up.
// A first reading, with a symbol for each axis, shows where it does.
class InputSymbols {
 public:
  // Forgets the symbols, but not which axes share one.
  void StartReading();

  // Every reading must ask for the same axes, in the same order.
  graph::Dim Next(ops::ModuleBuilder& module, std::string_view name,
                  int64_t typical);

  // Lets axes share a symbol where the checks of this reading match them up.
  // Returns whether that is news, so that the model should be read again.
  bool JoinMatched(const graph::Module& module);
  // Lets all axes of one name share a symbol, and returns the same.
  bool JoinAll();

 private:
  struct Axis {
    std::string_view name;
    size_t shares_with;  // An earlier axis, or itself.
  };

  // The first of the axes that share a symbol with this one.
  size_t Leader(size_t axis);
  bool Join(size_t a, size_t b);
  // The leaders of the axes that `dim` depends on, by their names.
  std::map<std::string_view, std::set<size_t>> LeadersIn(const graph::Dim& dim);
  bool SidesAgree(const graph::Check& check, std::string_view name);
  bool JoinSides(const graph::Check& check);
  bool JoinMatched(const graph::Graph& graph);

  std::vector<Axis> axes_;
  std::vector<graph::Dim> symbols_;  // One for each axis.
  std::map<graph::SymbolId, size_t> axis_of_symbol_;
  std::vector<int64_t> trial_values_;  // One for each of the module's symbols.
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_INPUT_SYMBOLS_H_
