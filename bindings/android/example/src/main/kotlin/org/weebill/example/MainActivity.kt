package org.weebill.example

import android.Manifest
import android.os.Bundle
import android.view.Gravity
import android.widget.FrameLayout
import android.widget.TextView
import androidx.activity.ComponentActivity
import androidx.activity.result.contract.ActivityResultContracts.RequestPermission
import androidx.camera.core.ExperimentalGetImage
import androidx.camera.view.LifecycleCameraController
import androidx.camera.view.PreviewView
import java.util.concurrent.Executors

/** Shows the camera, and over it the class of each frame. */
class MainActivity : ComponentActivity() {
    // The classifier is made, used and closed on this thread.
    private val worker = Executors.newSingleThreadExecutor()
    private val classifier = lazy { Classifier(assets) }
    private val camera by lazy { LifecycleCameraController(this) }

    @androidx.annotation.OptIn(ExperimentalGetImage::class)
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        val preview = PreviewView(this).apply { controller = camera }
        val label = TextView(this).apply { gravity = Gravity.CENTER; textSize = 32f }
        setContentView(FrameLayout(this).apply { addView(preview); addView(label) })

        camera.setImageAnalysisAnalyzer(worker) { frame ->
            val name = frame.use { classifier.value.classify(it.image!!, it.imageInfo.rotationDegrees) }
            label.post { label.text = name }
        }
        registerForActivityResult(RequestPermission()) { granted ->
            if (granted) camera.bindToLifecycle(this) else finish()
        }.launch(Manifest.permission.CAMERA)
    }

    override fun onDestroy() {
        super.onDestroy()
        camera.clearImageAnalysisAnalyzer()
        worker.execute { if (classifier.isInitialized()) classifier.value.close() }
        worker.shutdown()
    }
}
