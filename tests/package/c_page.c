// Follows the snippets of docs/c.md, and calls them.

int main(void) {
  show_warnings();
  weebill_executor* executor = start_with_square("square");
  const float values[] = {1, -2, 3};
  for (int64_t count = 2; count <= 3; ++count) {
    weebill_tensor result;
    if (!run(executor, values, (weebill_shape){1, {count}}, &result)) return 1;
    for (int64_t i = 0; i < result.shape.extents[0]; ++i) {
      fprintf(stderr, "%g ", ((const float*)result.data)[i]);
    }
  }
  fprintf(stderr, "\n");
  weebill_executor_free(executor);
  weebill_executor_free(start("untuned", NULL));
  return start_with_square("square_of_integers") == NULL ? 0 : 1;
}
