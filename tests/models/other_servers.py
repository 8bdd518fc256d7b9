"""A word-counting classifier under MLflow's or KServe's own server code.

Run by the Python of their environment as: other_servers.py mlflow|kserve SOCKET_FD FOLDER
"""

import socket
import sys

import numpy as np
import uvicorn


def scores(texts):
    return np.array([[0.25, 0.75] if "good" in text else [0.75, 0.25] for text in texts])


def mlflow_app(folder):
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.pyfunc import scoring_server
    from mlflow.types import ColSpec, Schema

    class Model(pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            import pandas

            return pandas.DataFrame(scores(model_input.iloc[:, 0]), columns=["neg", "pos"])

    pyfunc.save_model(
        f"{folder}/model",
        python_model=Model(),
        signature=ModelSignature(Schema([ColSpec("string")])),
        pip_requirements=[],
    )
    return scoring_server.init(pyfunc.load_model(f"{folder}/model"))


def kserve_app(folder):
    import fastapi
    from kserve import InferOutput, InferResponse, Model, ModelRepository
    from kserve.protocol.dataplane import DataPlane
    from kserve.protocol.model_repository_extension import ModelRepositoryExtension
    from kserve.protocol.rest.v2_endpoints import register_v2_endpoints

    class Words(Model):
        def predict(self, request, headers=None):
            texts = [
                one.decode() if isinstance(one, bytes) else one
                for one in request.inputs[0].as_numpy()
            ]
            table = scores(texts).astype(np.float32)
            output = InferOutput("scores", list(table.shape), "FP32")
            output.set_data_from_numpy(table, binary_data=False)
            return InferResponse("1", self.name, [output])

    model, models, app = Words("words"), ModelRepository(folder), fastapi.FastAPI()
    model.ready = True
    models.update(model)
    register_v2_endpoints(app, DataPlane(models), ModelRepositoryExtension(models))
    return app


if __name__ == "__main__":
    kind, descriptor, folder = sys.argv[1:]
    app = {"mlflow": mlflow_app, "kserve": kserve_app}[kind](folder)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    server.run([socket.socket(fileno=int(descriptor))])
