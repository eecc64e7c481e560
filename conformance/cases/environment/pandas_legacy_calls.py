"""Writes through columns, inferred dtypes, keys and arguments, as pandas 1 had them."""
import io
import pickle
import warnings

import numpy as np
import pandas as pd

warnings.simplefilter("ignore")


def create_frame():
    return pd.DataFrame({"age": [20.0, None, 40.0], "count": [1, 2, 3], "sex": ["m", "f", "m"]})


def print_frame(frame):
    print(frame.to_dict("list"), [dtype.name for dtype in frame.dtypes])


frame = create_frame()
lazy_copy = frame.reset_index(drop=True)
frame["age"][frame["age"] > 30] = 0
frame.age.loc[1] = 5
frame["count"].iloc[0] = 9
frame["sex"].replace({"m": 0, "f": 1}, inplace=True)
for index in range(3):
    frame["count"][index] += 1
print_frame(frame)
print_frame(lazy_copy)

frame = create_frame()
column = frame["count"]
column[1] = 7
column.copy()[2] = 100
print_frame(frame)
print(pickle.loads(pickle.dumps(column)).tolist())

frame = create_frame()
frame.loc[0, "count"] = 0.5
frame.loc[1, "age"] = "unknown"
frame.loc[:, "sex"] = frame["sex"].map({"m": 0, "f": 1})
print_frame(frame)

table, words, mixed = pd.DataFrame(0.0, ["s", "t"], ["a", "b"]), pd.DataFrame({"text": ["A", "B"]}), create_frame()
table.loc["t"]["a"] += 2
table.iloc[0][1] = 3
mixed.iloc[0]["count"] = 100
for _, row in words.iterrows():
    row["text"] = row["text"].lower()
print(table.values.tolist(), words["text"].tolist(), mixed["count"].tolist())

numbers = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], columns=["a", "b"])
renamed = numbers.rename(columns=str.upper)
values = numbers.values
values *= 2
numbers["a"].values[0] = -1
print(numbers.values.tolist(), renamed.values.tolist())

frame = create_frame()
print(frame.mean().tolist(), frame.iloc[0][2], frame.mean()[-1], frame["count"][:, None].shape, frame.corr().shape)
print_frame(frame.groupby("sex").mean())
print([key for key, _ in frame.groupby(["sex"])], frame.groupby("sex").apply(lambda group: group.shape[1]).tolist())
print(frame.groupby("sex")["count"].apply(lambda counts: counts - counts.min()).to_dict())
print(frame.groupby("sex").apply(lambda group: group.head(1)).index.tolist())
print_frame(frame["sex"].value_counts().reset_index())
print(frame["sex"].str.replace("[mf]", "x").tolist(), len(frame.stack()), list(frame[{"age"}]))
print_frame(pd.DataFrame(columns=["a"]).append({"a": 0.5}, ignore_index=True))
print(pd.concat([frame, frame], 1).shape, frame.applymap(str).shape, frame.isnull().any(1).tolist())
print(pd.read_csv(io.StringIO("1 2\n3 4 5\n6 7"), delim_whitespace=True, header=None, error_bad_lines=False).shape)
print(pd.read_csv(io.StringIO("a;b\n1;2"), ";", index_col=0, squeeze=True).tolist())
times = pd.to_datetime(pd.Series(["2019-10-14", "15 Oct 2019 12:00"]))
print((times.astype(np.int64) // 10**9).tolist(), times.dt.weekofyear.tolist())
print(pd.Series(1, pd.date_range("2019-01-31", periods=48, freq="H")).resample("M").sum().tolist())
parse_month = lambda text: pd.Timestamp("19" + text)
print(pd.read_csv(io.StringIO("t,v\n01-02,5"), parse_dates=[0], index_col=0, date_parser=parse_month).index[0])
pd.set_option("max_columns", 5)

frame = create_frame()
print(np.mean(frame[["age", "count"]]).tolist(), frame.groupby("sex")["count"].agg(np.std).tolist(), int(frame["count"][:1]))
print(pd.read_csv(io.StringIO("None\na,b"), sep="\n", header=None)[0].tolist(), frame.to_dict("r")[0])
print_frame(frame.interpolate())

frame = pd.DataFrame(np.zeros((3, 2)), columns=["x", "y"])
first, second, snapshot = frame["x"], frame["x"], frame.rename(columns=str.upper)
frame.loc[0, "x"] = 5
first[1] = 4
frame.values[2] = 3
print(frame.values.tolist(), second.tolist(), snapshot.values.any())
