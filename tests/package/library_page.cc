// Follows the snippets of docs/library.md, and calls them.

int main() {
  ShowWarnings();
  const std::vector<float> values = {1, -2, 3};
  for (const int64_t count : {2, 3}) {
    const auto squares = Score("square", {values, {count}}, WithSquare());
    if (!squares.ok()) return 1;
    for (const float square : *squares) std::fprintf(stderr, "%g ", square);
  }
  std::fprintf(stderr, "\n");

  weebill::Executor executor = *weebill::Model::Load("untuned")->NewExecutor();
  const auto refused = Score("square_of_integers", {}, WithSquare());
  std::fprintf(stderr, "%s\n", refused.status().message().c_str());

  executor.SetInput(0, {values, {3}});
  const weebill::Result<std::string> trace = PrintProfile(executor);
  if (!trace.ok()) return 1;
  std::puts(trace->c_str());
}
