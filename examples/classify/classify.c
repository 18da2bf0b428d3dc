// Prints the class that a model gives to a picture.

#include <stdio.h>
#include <weebill/weebill.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#include <stb_image.h>

static weebill_status print_best(const weebill_tensor* output,
                                 const weebill_tensor_info* info) {
  const size_t count = (size_t)weebill_shape_element_count(&output->shape);
  if (output->type != WEEBILL_FLOAT32 || count == 0) {
    return weebill_fail(WEEBILL_INVALID_ARGUMENT, "the output holds no scores");
  }
  const float* scores = output->data;
  size_t best = 0;
  for (size_t i = 1; i < count; ++i) {
    if (scores[i] > scores[best]) best = i;
  }
  printf("class %zu", best);
  if (best < info->label_count) printf(" (%s)", info->labels[best]);
  printf(", score %.3f\n", scores[best]);
  return WEEBILL_OK;
}

static weebill_status classify(weebill_executor* executor,
                               const weebill_picture* picture) {
  weebill_picture_options options;
  weebill_picture_options_init(&options, sizeof options);
  options.fit = WEEBILL_FIT_CROP;
  options.antialias = true;

  weebill_tensor output;
  weebill_status status =
      weebill_executor_set_picture(executor, 0, picture, &options, NULL);
  if (status == WEEBILL_OK) status = weebill_executor_run(executor);
  if (status == WEEBILL_OK) {
    status = weebill_executor_output(executor, 0, &output);
  }
  if (status != WEEBILL_OK) return status;
  return print_best(&output,
                    weebill_executor_entry_point(executor)->outputs[0]);
}

static weebill_status start(const char* path, weebill_executor** executor) {
  weebill_load_options options;
  weebill_load_options_init(&options, sizeof options);
  options.float_outputs = true;  // From a quantized model too.

  weebill_model* model;
  weebill_status status = weebill_model_load(path, &options, &model);
  if (status != WEEBILL_OK) return status;
  status = weebill_model_new_executor(model, NULL, executor);
  weebill_model_free(model);  // The executor keeps what it needs.
  return status;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: classify MODEL PICTURE\n");
    return 2;
  }
  int width, height;
  stbi_uc* pixels = stbi_load(argv[2], &width, &height, NULL, STBI_rgb);
  if (pixels == NULL) {
    fprintf(stderr, "%s: %s\n", argv[2], stbi_failure_reason());
    return 1;
  }
  const weebill_picture picture = {
      .format = WEEBILL_PIXEL_RGB,
      .width = width,
      .height = height,
      .planes = {{.data = pixels, .bytes = (size_t)width * height * 3}}};

  weebill_executor* executor = NULL;
  weebill_status status = start(argv[1], &executor);
  if (status == WEEBILL_OK) status = classify(executor, &picture);
  if (status != WEEBILL_OK) fprintf(stderr, "%s\n", weebill_last_error());
  weebill_executor_free(executor);
  stbi_image_free(pixels);
  return status == WEEBILL_OK ? 0 : 1;
}
