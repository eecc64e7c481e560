"""Computes `log(softmax(x))` as `log_softmax(x)`, as TF's optimizer does: it never gives -inf."""

from tf1compat.runtime.ir.editor import Editor, rewrite_pass


@rewrite_pass
def fuse_log_softmax(editor: Editor) -> None:
    for log in editor.find_instructions("Log"):
        if softmax := editor.get_producer(log.inputs[0], "Softmax"):
            editor.replace(log, [editor.create_call(log, "LogSoftmax", softmax.inputs, log.outputs)])
