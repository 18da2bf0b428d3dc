import android.content.res.AssetManager;
import android.media.Image;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.weebill.Model;
import org.weebill.example.Classifier;

/** Runs the example's classifier, and the manual's Kotlin. */
final class RunKotlin {
  public static void main(String[] arguments) throws Exception {
    Image frame = Image.ofNv12(Files.readAllBytes(Paths.get("frame.nv12")), 160, 112);
    try (Classifier classifier = new Classifier(new AssetManager("app.apk"));
        Model model = Model.load("fashion_f32.tflite")) {
      System.out.println(classifier.classify(frame, 90));
      ManualKt.more(model);
    }
  }
}
