package org.weebill.example

import android.content.res.AssetManager
import android.media.Image
import org.weebill.ExecutorOptions
import org.weebill.LoadOptions
import org.weebill.PictureOptions
import org.weebill.android.Assets
import org.weebill.android.Pictures

class Classifier(assets: AssetManager) : AutoCloseable {
    private val labels = assets.open("fashion_labels.txt").reader().use { it.readLines() }
    private val executor =
        Assets.loadModel(assets, "fashion_int8.tflite", LoadOptions().floatOutputs(true))
            .use { model -> model.newExecutor(ExecutorOptions().threads(2)) }

    fun classify(image: Image, rotationDegrees: Int): String {
        val options = PictureOptions().rotation(rotationDegrees).fit(PictureOptions.Fit.CROP)
        executor.setPicture(0, Pictures.of(image), options)
        executor.run()
        val scores = executor.output(0).toFloatArray()
        return labels[scores.indices.maxBy { scores[it] }]
    }

    override fun close() = executor.close()
}
