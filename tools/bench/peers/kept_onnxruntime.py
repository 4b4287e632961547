"""KEPT's prediction on ONNX Runtime in int8, with its fused attention. Each thread takes one prompt at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime


def convert(job):
    """Writes the graph. Its last layer and its head run at the mask alone."""
    import onnx
    from checkpoints import config_of, weights_of
    from onnx import TensorProto, helper, numpy_helper
    from prompt import Prompt

    config, prompt = config_of(job), Prompt(job)
    weights = {name: tensor.detach().numpy() for name, tensor in (weights_of(job) | prompt.weights).items()}
    nodes, constants = [], []

    def constant(array):
        constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"constant{len(constants)}"))
        return constants[-1].name

    def op(kind, *inputs, **attributes):
        names = [one if isinstance(one, str) else constant(one) for one in inputs]
        domain = "" if onnx.defs.has(kind) else "com.microsoft"
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], domain=domain, **attributes))
        return nodes[-1].output[0]

    def dense(name, x):
        weight = weights[f"{name}.weight"].T
        scale = np.abs(weight).max(0) / 127
        rounded = np.rint(weight / scale).astype(np.int8)
        return op("DynamicQuantizeMatMul", x, rounded, scale, "", weights[f"{name}.bias"])

    def exact_dense(name, x):
        return op("Add", op("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def norm(name, x, residual=None):
        x = x if residual is None else op("Add", x, residual)
        gain, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return op("LayerNormalization", x, gain, bias, epsilon=config["layer_norm_eps"])

    # A negative index counts from the end, which is where the soft and added tokens go.
    words = np.concatenate([weights["roberta.embeddings.word_embeddings.weight"], prompt.rows().detach().numpy()[::-1]])
    places = weights["roberta.embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
    places = places + weights["roberta.embeddings.token_type_embeddings.weight"][0]
    x = norm("roberta.embeddings.LayerNorm", op("Gather", words, "ids"), op("Gather", places, "positions"))
    for layer in range(config["num_hidden_layers"]):
        name = f"roberta.encoder.layer.{layer}"
        wanted = op("Gather", x, "read", axis=1) if layer == config["num_hidden_layers"] - 1 else x
        q = dense(f"{name}.attention.self.query", wanted)
        k, v = (dense(f"{name}.attention.self.{part}", x) for part in ["key", "value"])
        mixed = op("MultiHeadAttention", q, k, v, num_heads=config["num_attention_heads"])
        x = norm(f"{name}.attention.output.LayerNorm", dense(f"{name}.attention.output.dense", mixed), wanted)
        inner = op("Gelu", dense(f"{name}.intermediate.dense", x))
        x = norm(f"{name}.output.LayerNorm", dense(f"{name}.output.dense", inner), x)
    scores = exact_dense("verbalizer", norm("lm_head.layer_norm", op("Gelu", exact_dense("lm_head.dense", x))))

    shapes = {"ids": [1, "tokens"], "positions": [1, "tokens"], "read": [1]}
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, shape) for name, shape in shapes.items()]
    output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "kept", inputs, [output], constants)
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), job["folder"] / "kept.onnx")


def predictor(job):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The fused sum and norm is several times slower than its two parts.
    path, slower = job["folder"] / "kept.onnx", ["SkipLayerNormFusion"]
    session = onnxruntime.InferenceSession(path, options, disabled_optimizers=slower)
    pool = ThreadPoolExecutor(job["threads"])

    def ask(prompt):
        ids = np.array([prompt["ids"]])
        feeds = {"ids": ids, "positions": np.arange(ids.size)[None], "read": np.array(prompt["read"])}
        return int(session.run(None, feeds)[0].argmax())

    def predict(job):
        prompts = job["tuned"]["prompts"]
        # The longest go first, so that the threads end together.
        order = sorted(range(len(prompts)), key=lambda index: -len(prompts[index]["ids"]))
        answers = dict(zip(order, pool.map(ask, [prompts[index] for index in order])))
        return [answers[index] for index in range(len(prompts))]

    return predict
