"""`tf.keras.layers`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    # TF keeps the layers in private modules of these names, which programs import.
    from tf1compat.feature_column.keras_layer import DenseFeatures
    from tf1compat.keras import layers as advanced_activations
    from tf1compat.keras import layers as core
    from tf1compat.keras import layers as embeddings
    from tf1compat.keras import layers as merge
    from tf1compat.keras.engine.base_layer import Layer
    from tf1compat.keras.engine.functional import Input, InputLayer
    from tf1compat.keras.engine.input_spec import InputSpec
    from tf1compat.keras.layers.attention import AdditiveAttention, Attention
    from tf1compat.keras.layers.cells import (
        AbstractRNNCell,
        GRUCell,
        LSTMCell,
        PeepholeLSTMCell,
        SimpleRNNCell,
        StackedRNNCells,
    )
    from tf1compat.keras.layers.convolutional import (
        Conv,
        Conv1D,
        Conv2D,
        Conv2DTranspose,
        Conv3D,
        Conv3DTranspose,
        DepthwiseConv2D,
        SeparableConv1D,
        SeparableConv2D,
    )
    from tf1compat.keras.layers.convolutional import Conv1D as Convolution1D
    from tf1compat.keras.layers.convolutional import Conv2D as Convolution2D
    from tf1compat.keras.layers.convolutional import Conv2DTranspose as Convolution2DTranspose
    from tf1compat.keras.layers.convolutional import Conv3D as Convolution3D
    from tf1compat.keras.layers.convolutional import Conv3DTranspose as Convolution3DTranspose
    from tf1compat.keras.layers.convolutional import SeparableConv1D as SeparableConvolution1D
    from tf1compat.keras.layers.convolutional import SeparableConv2D as SeparableConvolution2D
    from tf1compat.keras.layers.convolutional_recurrent import ConvLSTM2D, ConvLSTM2DCell
    from tf1compat.keras.layers.dense import ActivityRegularization, Dense, Embedding, Lambda, Masking
    from tf1compat.keras.layers.local import LocallyConnected1D, LocallyConnected2D
    from tf1compat.keras.layers.merging import (
        Add,
        Average,
        Concatenate,
        Dot,
        Maximum,
        Minimum,
        Multiply,
        Subtract,
        add,
        average,
        concatenate,
        dot,
        maximum,
        minimum,
        multiply,
        subtract,
    )
    from tf1compat.keras.layers.noise import (
        AlphaDropout,
        Dropout,
        GaussianDropout,
        GaussianNoise,
        SpatialDropout1D,
        SpatialDropout2D,
        SpatialDropout3D,
    )
    from tf1compat.keras.layers.nonlinear import ELU, Activation, LeakyReLU, PReLU, ReLU, Softmax, ThresholdedReLU
    from tf1compat.keras.layers.normalization import BatchNormalization, LayerNormalization
    from tf1compat.keras.layers.pooling import (
        AveragePooling1D,
        AveragePooling2D,
        AveragePooling3D,
        GlobalAveragePooling1D,
        GlobalAveragePooling2D,
        GlobalAveragePooling3D,
        GlobalMaxPooling1D,
        GlobalMaxPooling2D,
        GlobalMaxPooling3D,
        MaxPooling1D,
        MaxPooling2D,
        MaxPooling3D,
    )
    from tf1compat.keras.layers.pooling import AveragePooling1D as AvgPool1D
    from tf1compat.keras.layers.pooling import AveragePooling2D as AvgPool2D
    from tf1compat.keras.layers.pooling import AveragePooling3D as AvgPool3D
    from tf1compat.keras.layers.pooling import GlobalAveragePooling1D as GlobalAvgPool1D
    from tf1compat.keras.layers.pooling import GlobalAveragePooling2D as GlobalAvgPool2D
    from tf1compat.keras.layers.pooling import GlobalAveragePooling3D as GlobalAvgPool3D
    from tf1compat.keras.layers.pooling import GlobalMaxPooling1D as GlobalMaxPool1D
    from tf1compat.keras.layers.pooling import GlobalMaxPooling2D as GlobalMaxPool2D
    from tf1compat.keras.layers.pooling import GlobalMaxPooling3D as GlobalMaxPool3D
    from tf1compat.keras.layers.pooling import MaxPooling1D as MaxPool1D
    from tf1compat.keras.layers.pooling import MaxPooling2D as MaxPool2D
    from tf1compat.keras.layers.pooling import MaxPooling3D as MaxPool3D
    from tf1compat.keras.layers.recurrent import GRU, LSTM, RNN, CuDNNGRU, CuDNNLSTM, SimpleRNN
    from tf1compat.keras.layers.reshaping import (
        Cropping1D,
        Cropping2D,
        Cropping3D,
        Flatten,
        Permute,
        RepeatVector,
        Reshape,
        UpSampling1D,
        UpSampling2D,
        UpSampling3D,
        ZeroPadding1D,
        ZeroPadding2D,
        ZeroPadding3D,
    )
    from tf1compat.keras.layers.serialization import deserialize, serialize
    from tf1compat.keras.layers.wrappers import Bidirectional, TimeDistributed, Wrapper

__getattr__, __dir__ = lazy(__name__)
