"""A model service as tutorials write it: FastAPI, pandas and XGBRegressor. The booster lies in the working folder."""

import json
from pathlib import Path

import pandas as pd
from fastapi import FastAPI
from pydantic import create_model
from xgboost import XGBRegressor

Mix = create_model("Mix", **dict.fromkeys(json.loads(Path("inputs.json").read_text()), float))
app = FastAPI()
regressor = XGBRegressor()
regressor.load_model("booster.json")


@app.get("/ready")
def ready() -> bool:
    return True


@app.post("/predict/batch")
def predict_batch(mixes: list[Mix]) -> dict[str, list[float]]:
    return {"strengths": regressor.predict(pd.DataFrame([mix.model_dump() for mix in mixes])).tolist()}
